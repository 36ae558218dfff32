package form

import (
	"context"
	"regexp"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/screens/importing"
	"perch/ui/internal/session"
)

// configLine is a line of JSON or TOML, a code fence, or another app's command for adding a server.
var configLine = regexp.MustCompile(`(?m)^\s*(\{|\[[^:]|\x60{3}|~~~|"[^"\n]*"\s*:|\w+\s+=\s|(claude|codex|gemini)\s+mcp\s+add|code\s+--add-mcp)`)

func isConfig(text string) bool {
	return configLine.MatchString(oneLine(strings.TrimPrefix(text, "\ufeff")))
}

// pasteConfig has the daemon read a config, and adds nothing yet.
func (f *form) pasteConfig(text string) {
	f.pastes++
	paste := f.pastes
	session.Fetch(f, f.Session, func(ctx context.Context) (control.ImportPlan, error) {
		return f.Daemon.Import(ctx, control.Import{Text: text, DryRun: true})
	}, func(plan control.ImportPlan, err error) {
		if paste != f.pastes {
			return
		}
		beside := f.field("command").frame
		beside.SetError("")
		switch {
		case err != nil:
			beside.SetError(err.Error())
			f.say(f.outcome, nil)
		case len(plan.Servers) == 0:
			beside.SetError(strings.Join(append([]string{lang.L("There is no new server in what you pasted.")}, importing.Skipped(plan)...), "\n"))
			f.say(f.outcome, nil)
		case len(plan.Servers) == 1:
			f.fillFrom(plan)
		default:
			f.offerImport(text, plan)
		}
	})
}

func (f *form) fillFrom(plan control.ImportPlan) {
	found := plan.Servers[0]
	f.load(found.Server)
	f.field("name").kept = true // there is now something to lose
	tone, notes := look.Info, append(found.Notes, importing.Skipped(plan)...)
	if !found.Server.Enabled {
		tone, notes = look.Warning, append(notes, lang.L("It will be saved switched off. You can switch it on under Advanced."))
	}
	f.say(f.outcome, look.Notice(tone, lang.L("Filled in from what you pasted"), strings.Join(notes, "\n")))
}

func (f *form) offerImport(text string, plan control.ImportPlan) {
	all := look.Primary(lang.L("Import all"), nil)
	all.OnTapped = func() {
		all.Disable()
		importing.Run(f.Context, control.Import{Text: text}, func(_ control.ImportPlan, err error) {
			if err != nil {
				all.Enable()
				return
			}
			f.finished = true
			f.Shell.Go(screen.Place{Page: screen.Servers})
		})
	}
	count := len(plan.Servers)
	offer := look.Notice(look.Info, lang.N("You pasted {{.Count}} servers", count, map[string]int{"Count": count}), "", all)
	f.say(f.outcome, container.NewVBox(offer, container.NewVBox(importing.Cards(plan, nil)...)))
}
