// Package profiles is the screens that list and edit profiles.
package profiles

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/registry"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

type (
	named   struct{ Name string }
	counted struct{ Count int }
)

// stock is the profiles, and what they choose from.
type stock struct {
	registry.Registry
	tools []control.Tool // those that their servers have on
}

func takeStock(c screen.Context) func(context.Context) (stock, error) {
	return func(ctx context.Context) (s stock, err error) {
		file, err := c.Daemon.Registry(ctx)
		if err != nil || file == nil {
			return s, err
		}
		tools, err := c.Daemon.Tools(ctx, "")
		return stock{*file, slices.DeleteFunc(tools, func(tool control.Tool) bool { return tool.Disabled })}, err
	}
}

// toolCount says how many tools an app with this profile is given.
func (s stock) toolCount(profile registry.Profile) string {
	count := 0
	for _, tool := range s.tools {
		if slices.Contains(profile.Servers, tool.Server) && !profile.ToolDisabled(tool.MergedName) {
			count++
		}
	}
	return lang.N("{{.Count}} tools", count, counted{count})
}

// Screen lists the profiles.
func Screen(c screen.Context) fyne.CanvasObject {
	column := look.NewColumn()
	screen.Follow(c, takeStock(c), func(s stock, err error) {
		if err != nil {
			column.Set(look.Notice(look.Bad, lang.L("The profiles could not be read"), err.Error()))
			return
		}
		purpose := lang.L("A profile gives an app only some of your servers and tools. Choose an app's profile under Assistants, in its options.")
		if len(s.Profiles) == 0 {
			column.Set(look.Inset(48, look.Empty(lang.L("No profiles yet"), purpose)))
			return
		}
		var cards []fyne.CanvasObject
		for _, profile := range s.Profiles {
			tools := s.toolCount(profile)
			if profile.ToolMode == registry.SearchTools {
				tools += "  ·  " + lang.L("A tool search")
			}
			facts := look.Muted(look.Line(strings.TrimRight(tools+"  ·  "+strings.Join(profile.Servers, ", "), " ·")))
			facts.SizeName = theme.SizeNameCaptionText
			edit := widget.NewButton(lang.L("Edit"), c.Link(screen.Place{Page: screen.EditProfile, Profile: profile.Name}))
			cards = append(cards, look.Card("", look.Row(look.Lines(look.Bold(look.Line(profile.Name)), facts), edit)))
		}
		column.Set(append(cards, look.Note(purpose))...)
	})
	add := look.Primary(lang.L("New profile"), c.Link(screen.Place{Page: screen.EditProfile}))
	add.Icon = theme.ContentAddIcon()
	return look.Page(lang.L("Profiles"), nil, []fyne.CanvasObject{add}, column.Scroll)
}
