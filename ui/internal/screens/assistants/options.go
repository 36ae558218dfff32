package assistants

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/registry"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

type options struct {
	screen.Context
	page   *fyne.Container
	reload func()
	last   *Result
	wanted *control.Connection // what the person has chosen, but not applied
}

type appAndProfiles struct {
	app      control.Assistant
	profiles []registry.Profile
}

// Options is the screen for how one app is connected.
func Options(c screen.Context, id string) fyne.CanvasObject {
	o := &options{Context: c, page: container.NewStack()}
	o.reload = screen.Follow(c, func(ctx context.Context) (found appAndProfiles, err error) {
		apps, err := c.Daemon.Assistants(ctx)
		if err != nil {
			return found, err
		}
		if i := slices.IndexFunc(apps, func(app control.Assistant) bool { return app.ID == id }); i >= 0 {
			found.app = apps[i]
		}
		file, err := c.Daemon.Registry(ctx)
		if err == nil && file != nil {
			found.profiles = file.Profiles
		}
		return found, err
	}, o.show)
	c.Shell.Guard(func() bool { return o.wanted != nil })
	return o.page
}

// MoveRow is the choice of whether imported servers leave the app.
func MoveRow(move *look.Switch) fyne.CanvasObject {
	return option(lang.L("Take imported servers out of the app"), lang.L("Then they do not run twice. Disconnecting puts them back."), move)
}

func option(name, note string, control fyne.CanvasObject) fyne.CanvasObject {
	return look.Row(look.Lines(look.Line(name), look.Note(note)), control)
}

func (o *options) show(found appAndProfiles, err error) {
	app, column, footer := found.app, look.NewColumn(), look.Footer()
	var parts []fyne.CanvasObject
	if o.last != nil {
		parts = append(parts, o.last.Notice(o.Context))
	}
	if err != nil {
		parts = append(parts, look.Notice(look.Bad, lang.L("The apps could not be listed"), err.Error()))
	} else {
		how := app.How
		if o.wanted != nil {
			how = *o.wanted
		}
		files := look.Lines(look.Paragraph(standing(app, time.Now())))
		for _, file := range app.Files {
			files.Add(look.Note(file))
		}
		parts, footer = append(parts, files, o.choices(found, &how)), o.buttons(app, &how)
	}
	body := look.Border(nil, footer, nil, nil, column.Scroll)
	o.page.Objects = []fyne.CanvasObject{look.Page(app.Name, o.Link(screen.Place{Page: screen.Assistants}), nil, body)}
	o.page.Refresh()
	column.Set(parts...)
}

func (o *options) choices(found appAndProfiles, how *control.Connection) fyne.CanvasObject {
	changed := func() {
		if o.wanted = how; *how == found.app.How {
			o.wanted = nil
		}
	}
	toggle := func(value *bool) *look.Switch {
		return look.NewSwitch(*value, func(on bool) { *value = on; changed() })
	}
	names := []string{""}
	for _, profile := range found.profiles {
		names = append(names, profile.Name)
	}
	menu := widget.NewSelect(append([]string{lang.L("All servers")}, names[1:]...), nil)
	menu.Selected = how.Profile
	if how.Profile == "" {
		menu.Selected = menu.Options[0]
	}
	menu.OnChanged = func(string) { how.Profile = names[menu.SelectedIndex()]; changed() }
	rows := container.NewVBox(
		option(lang.L("Profile"), lang.L("The app reaches only the servers and tools of its profile."),
			container.NewGridWrap(fyne.NewSize(180, menu.MinSize().Height), look.Outlined(menu))),
		MoveRow(toggle(&how.Move)),
		option(lang.L("One entry for each server"), lang.L("Tools keep their names, so the app's permission rules still apply."), toggle(&how.Each)))
	if found.app.TakesHTTP {
		rows.Add(option(lang.L("Connect by address"), lang.L("The app uses Perch's address and a token. Perch must be running first."), toggle(&how.HTTP)))
	}
	return look.Card("", rows)
}

func (o *options) buttons(app control.Assistant, how *control.Connection) *fyne.Container {
	connect, remove := look.Primary(lang.L("Connect"), nil), widget.NewButton(lang.L("Disconnect"), nil)
	if app.Connected && !app.Vanished {
		connect.Text = lang.L("Apply")
	}
	remove.Hidden = !app.Connected && !app.Vanished
	apply := func(how *control.Connection) {
		connect.Disable()
		remove.Disable()
		change(o.Context, app, how, func(result Result) {
			if o.last = &result; result.err == nil {
				o.wanted = nil
			}
			o.reload()
		})
	}
	connect.OnTapped, remove.OnTapped = func() { apply(new(*how)) }, func() { apply(nil) }
	bring := widget.NewButton(lang.L("Import its servers"), o.Link(screen.Place{Page: screen.Import, App: app.ID}))
	return look.Footer(bring, layout.NewSpacer(), remove, connect)
}
