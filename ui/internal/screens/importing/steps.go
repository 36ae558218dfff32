package importing

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/screens/assistants"
	"perch/ui/internal/session"
)

// steps is a page whose content and one button change as the person goes on.
type steps struct {
	screen.Context
	from     control.Import
	imported func()
	apps     []control.Assistant

	column      *look.Column
	leave, next *widget.Button
}

// Screen shows what an app has, or with "" what every app has, and imports it.
func Screen(c screen.Context, app string) fyne.CanvasObject {
	s := &steps{Context: c, imported: c.Link(screen.Place{Page: screen.Servers})}
	if app != "" {
		s.from.Apps = []string{app}
	}
	return s.page(lang.L("Import servers"), screen.Assistants)
}

// FirstRun imports from every app, and then connects those that the person chooses.
func FirstRun(c screen.Context) fyne.CanvasObject {
	s := &steps{Context: c}
	s.imported = s.chooseApps
	return s.page(lang.L("Set up Perch"), screen.Servers)
}

func (s *steps) page(title string, parent screen.Page) fyne.CanvasObject {
	back := s.Link(screen.Place{Page: parent})
	s.column = look.NewColumn(look.Muted(look.Paragraph(lang.L("Looking for servers…"))))
	s.leave, s.next = widget.NewButton(lang.L("Cancel"), back), look.Primary(lang.L("Import"), nil)
	s.search()
	return look.Page(title, back, nil, look.Border(nil, look.Footer(layout.NewSpacer(), s.leave, s.next), nil, nil, s.column.Scroll))
}

func (s *steps) show(label string, next func(), parts ...fyne.CanvasObject) {
	s.next.Text, s.next.OnTapped = label, next
	s.next.Enable()
	s.column.Set(parts...)
	s.column.ScrollToTop()
	s.Window.Content().Refresh() // the button's width has changed
}

func (s *steps) search() {
	s.next.Disable()
	var apps []control.Assistant
	session.Fetch(s, s.Session, func(ctx context.Context) (plan control.ImportPlan, err error) {
		if apps, err = s.Daemon.Assistants(ctx); err != nil {
			return plan, err
		}
		return s.Daemon.Import(ctx, control.Import{Apps: s.from.Apps, DryRun: true})
	}, func(plan control.ImportPlan, err error) {
		s.apps = apps
		if err != nil {
			s.show(lang.L("Look again"), s.search, look.Notice(look.Bad, lang.L("The servers could not be imported"), err.Error()))
			return
		}
		label, next := lang.L("Import"), s.run
		headline := look.Notice(look.Info, Found(plan), lang.L("Importing copies them into Perch. Your apps' own settings stay as they are."))
		if len(plan.Servers) == 0 {
			label, next, headline = lang.L("Look again"), s.search, look.Notice(look.Info, lang.L("There is nothing new to import"), "")
		}
		s.show(label, next, slices.Insert(Cards(plan, apps), 0, headline)...)
	})
}

func (s *steps) run() {
	s.next.Disable()
	Run(s.Context, s.from, func(_ control.ImportPlan, err error) {
		if err != nil {
			s.next.Enable()
		} else {
			s.imported()
		}
	})
}

func (s *steps) chooseApps() {
	found := slices.DeleteFunc(slices.Clone(s.apps), func(app control.Assistant) bool { return !app.Installed || app.Connected })
	if len(found) == 0 {
		s.leave.OnTapped()
		return
	}
	boxes, chosen := container.NewGridWithColumns(2), map[string]bool{}
	for _, app := range found {
		chosen[app.ID] = true
		boxes.Add(&widget.Check{Text: app.Name, Checked: true, OnChanged: func(on bool) { chosen[app.ID] = on }})
	}
	move := look.NewSwitch(false, func(bool) {})
	s.leave.SetText(lang.L("Skip"))
	s.show(lang.L("Connect"), func() {
		s.connect(slices.DeleteFunc(found, func(app control.Assistant) bool { return !chosen[app.ID] }), move.On)
	}, look.Paragraph(lang.L("Your servers are in Perch. Which apps should use them?")), look.Card("", boxes), look.Card("", assistants.MoveRow(move)))
}

// connect goes on after an app that fails, and then says how each fared.
func (s *steps) connect(apps []control.Assistant, move bool) {
	if len(apps) == 0 {
		s.leave.OnTapped()
		return
	}
	s.next.Disable()
	results := make([]assistants.Result, len(apps))
	s.Act(func(ctx context.Context) error {
		for i, app := range apps {
			results[i] = assistants.Connect(ctx, s.Session, app, control.Connection{App: app.ID, Move: move})
		}
		return nil
	}, func(error) {
		var notices []fyne.CanvasObject
		for _, result := range results {
			if result.StillShown(s.Context) {
				notices = append(notices, result.Notice(s.Context))
			}
		}
		s.leave.Hide()
		s.show(lang.L("Done"), s.leave.OnTapped, notices...)
	})
}
