package profiles

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"perch/registry"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/uitest"
)

func edit(a *uitest.App, profile string) (name, search, patterns *look.Entry) {
	a.Show(func(c screen.Context) fyne.CanvasObject { return Editor(c, profile) })
	a.WaitText("Also switch off")
	entries := uitest.All[*look.Entry](a)
	return entries[0], entries[1], entries[2]
}

func TestAProfileIsMadeOfChecksSwitchesAndPatterns(t *testing.T) {
	a := uitest.Start(t, uitest.Server(t, "one"), uitest.Server(t, "two"))
	name, search, patterns := edit(a, "")
	test.Tap(uitest.All[*widget.Check](a)[0])
	test.Type(search, "simple_text")
	a.WaitText("one__test_simple_text")
	test.Tap(uitest.All[*look.Switch](a)[0])
	search.SetText("")
	test.Type(patterns, "one__*")
	a.Wait("no tools", func() bool { return strings.Contains(a.Text(), "\n0 tools") })
	patterns.SetText(" *image* ,")
	a.Tap("Save")
	a.WaitText("1 to 128 characters")
	a.Capture("editor")
	test.Type(name, "work")
	a.Tap("Save")
	a.Wait("the list", func() bool { return len(a.Shell.Places) > 0 })
	file, err := a.Control.Registry(t.Context())
	want := []registry.Profile{{Name: "work", Servers: []string{"one"}, DisabledTools: []string{"*image*", "one__test_simple_text"}, ToolMode: registry.AllTools}}
	if err != nil || !reflect.DeepEqual(file.Profiles, want) {
		t.Fatalf("%v; the file is %s", err, a.Read())
	}
	a.Show(Screen)
	a.WaitText("tools  ·  one")
	a.Capture("profiles")
}

func TestARemovalCanBeUndone(t *testing.T) {
	a := uitest.Start(t, uitest.Server(t, "one"), "[profiles.work]\nservers = ['one']\ndisabled_tools = ['one__gone']")
	if _, _, patterns := edit(a, "work"); patterns.Text != "one__gone" || a.Shell.Unsaved() {
		t.Errorf("the patterns are %q, and unsaved is %v", patterns.Text, a.Shell.Unsaved())
	}
	a.Tap("Remove")
	a.Wait("the removal", func() bool { return a.Shell.ToastAction != nil && !strings.Contains(a.Read(), "work]") })
	a.Shell.ToastAction()
	a.Wait("the profile", func() bool { return strings.Contains(a.Read(), "one__gone") })
}

func TestSearchModeAndPinsAreSavedAndMeasured(t *testing.T) {
	a := uitest.Start(t, uitest.Server(t, "one"), "[profiles.work]\nservers = ['one']\npinned_tools = ['one__gone']")
	_, search, _ := edit(a, "work")
	modes := uitest.All[*widget.RadioGroup](a)[0]
	measured := func(searchTools int) func() bool {
		return func() bool { return strings.Contains(modes.Options[1], fmt.Sprintf(" %d tools", searchTools)) }
	}
	test.Type(search, "simple_text")
	a.WaitText("one__test_simple_text")
	a.Wait("three tools", measured(3))
	if a.Shows("Also pin") || a.Shell.Unsaved() || !strings.HasSuffix(modes.Options[0], " kB") {
		t.Fatalf("unsaved is %v, and the window shows:\n%s", a.Shell.Unsaved(), a.Text())
	}
	modes.SetSelected(modes.Options[1])
	pin := uitest.All[*widget.Check](a)[1]
	test.TapAt(pin, fyne.NewPos(10, pin.Size().Height/2))
	a.Wait("the pinned tool", measured(4))
	test.Type(uitest.All[*look.Entry](a)[3], "*test_image_content, ")
	a.Wait("the pattern's tool", measured(5))
	search.SetText("")
	a.Capture("search-mode")
	a.Tap("Save")
	a.Wait("the list", func() bool { return len(a.Shell.Places) > 0 })
	file, err := a.Control.Registry(t.Context())
	want := []registry.Profile{{Name: "work", Servers: []string{"one"}, ToolMode: registry.SearchTools,
		PinnedTools: []string{"*test_image_content", "one__gone", "one__test_simple_text"}}}
	if err != nil || !reflect.DeepEqual(file.Profiles, want) {
		t.Fatalf("%v; the file is %s", err, a.Read())
	}
	edit(a, "work")
	a.Tap("Save")
	a.Wait("the list", func() bool { return len(a.Shell.Places) > 1 })
	if file, err = a.Control.Registry(t.Context()); err != nil || !reflect.DeepEqual(file.Profiles, want) {
		t.Fatalf("%v; saving again gave %s", err, a.Read())
	}
}
