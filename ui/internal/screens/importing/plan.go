// Package importing is the screens that bring servers in from AI apps.
package importing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

type counted struct{ Count int }

// Found sums up a plan, as in "Found 7 servers in 3 apps".
func Found(plan control.ImportPlan) string {
	apps := map[string]bool{}
	for _, found := range plan.Servers {
		for _, app := range found.From {
			apps[app] = true
		}
	}
	return lang.L("Found {{.Servers}} in {{.Apps}}", struct{ Servers, Apps string }{
		lang.N("{{.Count}} servers", len(plan.Servers), counted{len(plan.Servers)}),
		lang.N("{{.Count}} apps", len(apps), counted{len(apps)}),
	})
}

// Skipped says of each entry that is left out why it is.
func Skipped(plan control.ImportPlan) (lines []string) {
	for _, skipped := range plan.Skipped {
		lines = append(lines, strings.TrimPrefix(cmp.Or(skipped.Name, skipped.From)+": "+skipped.Reason, ": "))
	}
	return lines
}

// Cards shows what a plan adds and what it leaves. Given the apps, it says which have each server.
func Cards(plan control.ImportPlan, apps []control.Assistant) (cards []fyne.CanvasObject) {
	added, left := container.NewVBox(), container.NewVBox()
	for _, found := range plan.Servers {
		added.Add(serverRow(found, apps))
	}
	for _, skipped := range plan.Skipped {
		title := strings.Trim(skipped.Name+"  ·  "+appNames(apps, skipped.From), " ·")
		left.Add(look.Lines(look.Line(title), look.Note(skipped.Reason)))
	}
	if len(plan.Servers) > 0 {
		cards = append(cards, look.Card("", added))
	}
	if len(plan.Skipped) > 0 {
		cards = append(cards, look.Card(lang.L("Not imported"), left))
	}
	return cards
}

func serverRow(found control.ImportedServer, apps []control.Assistant) fyne.CanvasObject {
	server := found.Server
	// Arguments and a URL's query are left out, since they may hold a token.
	target, _, _ := strings.Cut(cmp.Or(server.Command, server.URL), "?")
	facts := look.Muted(look.Line(strings.Trim(appNames(apps, found.From...)+"  ·  "+target, " ·")))
	facts.SizeName = theme.SizeNameCaptionText
	words := look.Lines(look.Bold(look.Line(server.Name)), facts)
	note, marks := look.Note, []fyne.CanvasObject{}
	if !server.Enabled {
		note, marks = look.Caution, append(marks, look.Muted(widget.NewLabel(lang.L("Added switched off"))))
	}
	for _, text := range found.Notes {
		words.Add(note(text))
	}
	return look.Row(words, marks...)
}

func appNames(apps []control.Assistant, ids ...string) string {
	if apps == nil {
		return ""
	}
	names := slices.Clone(ids)
	for _, app := range apps {
		if i := slices.Index(ids, app.ID); i >= 0 {
			names[i] = app.Name
		}
	}
	return strings.Join(names, ", ")
}

// Run imports and says how it went. It calls done if the screen is still shown.
func Run(c screen.Context, from control.Import, done func(control.ImportPlan, error)) {
	var plan control.ImportPlan
	c.Act(func(ctx context.Context) (err error) {
		plan, err = c.Daemon.Import(ctx, from)
		return err
	}, func(err error) {
		if count := len(plan.Servers); err == nil {
			c.Shell.Toast(lang.N("Imported {{.Count}} servers", count, counted{count}), "", nil)
		} else {
			c.Shell.Fail(lang.L("The servers could not be imported"), err)
		}
		if c.Err() == nil {
			done(plan, err)
		}
	})
}
