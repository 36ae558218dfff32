package profiles

import (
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
	want := []registry.Profile{{Name: "work", Servers: []string{"one"}, DisabledTools: []string{"*image*", "one__test_simple_text"}}}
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
