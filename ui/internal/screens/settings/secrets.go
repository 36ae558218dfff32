package settings

import (
	"context"
	"reflect"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

// secretsCard lists the names in the secret store. The daemon never hands out a value.
type secretsCard struct {
	screen.Context
	rows  *fyne.Container
	shown *control.Secrets
	asks  int // counts the fetches, since only the last one matters
}

func secretsSection(c screen.Context) fyne.CanvasObject {
	s := &secretsCard{Context: c, rows: container.NewVBox()}
	c.Observe(c, func(view session.View) {
		if view.Link == session.Connected {
			s.fetch()
		}
	})
	return look.Card(lang.L("Secrets"), s.rows)
}

func (s *secretsCard) fetch() {
	s.asks++
	ask := s.asks
	session.Fetch(s, s.Session, s.Daemon.Secrets, func(store control.Secrets, err error) {
		switch {
		case ask != s.asks:
		case err != nil:
			s.shown = nil
			s.set(look.Row(look.Caution(err.Error()), widget.NewButton(lang.L("Try again"), s.fetch)))
		case !reflect.DeepEqual(s.shown, &store):
			s.shown = &store
			s.show(store)
		}
	})
}

func (s *secretsCard) show(store control.Secrets) {
	where, note := lang.L("Kept in the system's keychain"), lang.L("A server's settings refer to one as ${secret:NAME}.")
	if store.Store == "file" {
		where, note = lang.L("Kept in a file that only you can read"), store.Path+"\n"+note
	}
	rows := []fyne.CanvasObject{setting(where, look.Paragraph(note), widget.NewButton(lang.L("Add secret"), func() { s.ask("") }))}
	if store.Locked {
		rows = append(rows, look.Notice(look.Warning, lang.L("The keychain is locked. Unlock it, and try again."), "",
			widget.NewButton(lang.L("Try again"), s.fetch)))
	}
	for _, name := range store.Names {
		rows = append(rows, setting(name, nil,
			widget.NewButton(lang.L("Replace"), func() { s.ask(name) }), widget.NewButton(lang.L("Remove"), func() { s.remove(name) })))
	}
	s.set(rows...)
}

func (s *secretsCard) set(rows ...fyne.CanvasObject) {
	s.rows.Objects = rows
	s.rows.Refresh() // wrapped text knows its height only once it has its width
	s.Window.Content().Refresh()
}

// ask takes a secret's value, and its name if that is empty.
func (s *secretsCard) ask(known string) {
	name, value := look.NewEntry(""), look.NewEntry("")
	name.Text, value.Password = known, true
	valueField := look.NewField(lang.L("Value"), lang.L("It replaces any secret of this name. Servers that use it restart."), value)
	box := dialog.NewCustomWithoutButtons(lang.L("Secrets"),
		container.NewVBox(look.NewField(lang.L("Name"), "", name).Container, valueField.Container), s.Window)
	save := func() {
		secret := control.Secret{Name: strings.TrimSpace(name.Text), Value: strings.TrimSpace(value.Text)}
		if secret.Name == "" || secret.Value == "" {
			valueField.SetError(lang.L("Enter a name and a value."))
			return
		}
		s.Act(func(ctx context.Context) error { return s.Daemon.SetSecret(ctx, secret) }, func(err error) {
			if err != nil {
				valueField.SetError(err.Error())
				return
			}
			box.Hide()
			s.fetch()
		})
	}
	value.OnSubmitted = func(string) { save() }
	box.SetButtons([]fyne.CanvasObject{widget.NewButton(lang.L("Cancel"), box.Hide), look.Primary(lang.L("Save"), save)})
	box.Resize(fyne.NewSize(480, 330))
	box.Show()
	if s.Window.Canvas().Focus(name); known != "" {
		name.Disable()
		s.Window.Canvas().Focus(value)
	}
}

func (s *secretsCard) remove(name string) {
	text := look.Lines(look.Bold(look.Line(name)), look.Paragraph(lang.L("Servers that use it will stop working. This cannot be undone.")))
	dialog.ShowCustomConfirm(lang.L("Remove this secret?"), lang.L("Remove"), lang.L("Cancel"), container.NewGridWrap(fyne.NewSize(400, 80), text), func(sure bool) {
		if sure {
			s.Change(lang.L("The secret could not be removed"), func(ctx context.Context) error {
				return s.Daemon.SetSecret(ctx, control.Secret{Name: name, Remove: true})
			}, s.fetch)
		}
	}, s.Window)
}
