package profiles

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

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

type editor struct {
	screen.Context
	stock
	old      *registry.Profile // nil for a new profile
	loaded   registry.Profile  // the draft before the person changed anything
	finished bool

	choices     []string // every server, and any that the profile names in vain
	chosen      []string
	off, pinned []string // tools, by their merged names
	shown       []control.Tool
	modes       *modes

	content, toolCard      fyne.CanvasObject
	name, search, patterns *look.Entry
	pinPatterns            *look.Entry
	nameField, pinField    *look.Field
	count, noTools         *widget.Label
	serverList, toolList   *widget.List
	saveButton             *widget.Button
}

// Editor edits a profile or, if the name is "", makes a new one.
func Editor(c screen.Context, name string) fyne.CanvasObject {
	body, title := container.NewStack(), lang.L("New profile")
	if name != "" {
		title = lang.L("Edit {{.Name}}", named{name})
	}
	var e *editor
	screen.Follow(c, takeStock(c), func(s stock, err error) {
		profile, exists := s.Profile(name)
		switch {
		case e != nil:
			if err == nil {
				e.restock(s)
			}
			return
		case err != nil:
			body.Objects = []fyne.CanvasObject{look.Empty(lang.L("The profiles could not be read"), err.Error())}
		case name != "" && !exists:
			body.Objects = []fyne.CanvasObject{look.Empty(lang.L("This profile is no longer in the file"), "")}
		default:
			e = newEditor(c, s, profile)
			body.Objects = []fyne.CanvasObject{e.content}
		}
		body.Refresh()
		body.Refresh() // wrapped text knows its height only once it has its width
	})
	return look.Page(title, c.Link(screen.Place{Page: screen.Profiles}), nil, body)
}

func newEditor(c screen.Context, s stock, profile registry.Profile) *editor {
	e := &editor{Context: c, chosen: slices.Clone(profile.Servers),
		name: look.NewEntry(""), search: look.NewEntry(lang.L("Search tools")), patterns: look.NewEntry("files__write_*, *__delete_*")}
	if profile.Name != "" {
		e.old = &profile
	}
	e.pinPatterns = look.NewEntry("files__read_*")
	e.off, e.patterns.Text = s.split(profile.DisabledTools)
	e.pinned, e.pinPatterns.Text = s.split(profile.PinnedTools)
	e.name.Text, e.search.Search = profile.Name, true
	e.modes = newModes(c, profile.ToolMode, e.showMode)
	e.pinPatterns.OnChanged = func(string) { e.showTools() }
	e.name.OnSubmitted = func(string) { e.save() }
	e.patterns.OnChanged = func(string) { e.showTools() }
	e.search.OnChanged = func(string) { e.showTools(); e.toolList.ScrollToOffset(0) }
	e.layOut()
	e.restock(s)
	e.loaded = e.draft()
	c.Shell.Guard(func() bool { return !e.finished && !reflect.DeepEqual(e.draft(), e.loaded) })
	c.Shell.OnKey(screen.Key(fyne.KeyS), e.save)
	c.Shell.OnKey(screen.Key(fyne.KeyF), func() { c.Window.Canvas().Focus(e.search) })
	return e
}

// split tells the tools that a row stands for from the rest, which are shown as text so that nothing is kept unseen.
func (s stock) split(entries []string) (tools []string, text string) {
	var patterns []string
	for _, entry := range entries {
		if slices.ContainsFunc(s.tools, func(tool control.Tool) bool { return tool.MergedName == entry }) {
			tools = append(tools, entry)
		} else {
			patterns = append(patterns, entry)
		}
	}
	return tools, strings.Join(patterns, ", ")
}

func (e *editor) layOut() {
	e.nameField = look.NewField(lang.L("Name"), "", e.name)
	patterns := look.NewField(lang.L("Also switch off"), lang.L("Names or patterns, with commas between them. They also cover tools that come later."), e.patterns)
	e.pinField = look.NewField(lang.L("Also pin"), lang.L("The app is given pinned tools at once, and finds the others by searching."), e.pinPatterns)
	e.pinField.Hidden = !e.modes.searching()
	e.saveButton = look.Primary(lang.L("Save"), e.save)
	remove := widget.NewButton(lang.L("Remove"), e.remove)
	remove.Hidden = e.old == nil
	buttons := look.Footer(remove, layout.NewSpacer(), widget.NewButton(lang.L("Cancel"), e.Link(screen.Place{Page: screen.Profiles})), e.saveButton)
	lists := container.New(layout.NewCustomPaddedLayout(6, 0, 0, 0), look.Border(nil, nil, e.serversCard(), nil, e.toolsCard()))
	top := container.NewGridWithColumns(2, e.nameField.Container, look.NewField(lang.L("What the app is given"), "", e.modes.choice).Container)
	e.content = look.Border(top, container.NewVBox(container.NewGridWithRows(1, patterns.Container, e.pinField.Container), buttons), nil, nil, lists)
}

func (e *editor) showMode() {
	e.pinField.Hidden = !e.modes.searching()
	e.content.Refresh() // wrapped text knows its height only once it has its width
	e.content.Refresh()
}

func (e *editor) restock(s stock) {
	e.stock, e.choices = s, slices.Clone(e.chosen)
	for _, server := range s.Servers {
		e.choices = append(e.choices, server.Name)
	}
	slices.Sort(e.choices)
	e.choices = slices.Compact(e.choices)
	e.serverList.Refresh()
	e.modes.forget()
	e.showTools()
}

func typedPatterns(box *look.Entry) (patterns []string) {
	for _, pattern := range strings.FieldsFunc(box.Text, func(r rune) bool { return r == ',' || r == '，' }) {
		if pattern = strings.TrimSpace(pattern); pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (e *editor) draft() registry.Profile {
	return registry.Profile{
		Name: strings.TrimSpace(e.name.Text), Servers: slices.Concat(e.chosen), DisabledTools: slices.Concat(typedPatterns(e.patterns), e.off),
		ToolMode: e.modes.chosen, PinnedTools: slices.Concat(typedPatterns(e.pinPatterns), e.pinned),
	}
}

func (e *editor) save() {
	if e.saveButton.Disabled() {
		return
	}
	e.saveButton.Disable()
	edit := control.ProfileEdit{Old: e.old, New: new(e.draft())}
	e.Act(func(ctx context.Context) error { return e.Daemon.EditProfile(ctx, edit) }, func(err error) {
		e.saveButton.Enable()
		refusal, refused := errors.AsType[*control.Refusal](err)
		switch {
		case err == nil:
			e.finish()
		case e.Err() == nil && refused && len(refusal.Problems) > 0 && refusal.Problems[0].Key == "name":
			e.nameField.SetError(strings.TrimPrefix(refusal.Problems[0].Message, fmt.Sprintf("profile %q: ", edit.New.Name)))
			e.content.Refresh()
			e.Window.Canvas().Focus(e.name)
		default:
			e.Shell.Fail(lang.L("{{.Name}} could not be saved", named{edit.New.Name}), err)
		}
	})
}

func (e *editor) remove() {
	name := named{e.old.Name}
	e.Change(lang.L("{{.Name}} could not be removed", name), func(ctx context.Context) error {
		return e.Daemon.EditProfile(ctx, control.ProfileEdit{Old: e.old})
	}, func() {
		e.finish()
		e.Shell.Toast(lang.L("Removed {{.Name}}", name), lang.L("Undo"), func() {
			e.Change(lang.L("{{.Name}} could not be brought back", name), func(ctx context.Context) error {
				return e.Daemon.EditProfile(ctx, control.ProfileEdit{New: e.old})
			}, nil)
		})
	})
}

func (e *editor) finish() {
	if e.finished = true; e.Err() == nil {
		e.Shell.Go(screen.Place{Page: screen.Profiles})
	}
}
