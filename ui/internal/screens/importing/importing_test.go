package importing_test

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"perch/ui/internal/screen"
	"perch/ui/internal/screens/importing"
	"perch/ui/internal/screens/servers"
	"perch/ui/internal/uitest"
)

const (
	cursorConfig = `{"mcpServers": {"notes": {"command": "no-such-notes"}, "project": {"command": "no-such-files", "args": ["${workspaceFolder}"]}}}`
	geminiConfig = `{"mcpServers": {"notes": {"command": "no-such-notes"}, "time": {"command": "no-such-time"}, "empty": {}}}`
)

func TestTheFirstRunImportsAndConnectsTheChosenApps(t *testing.T) {
	a := uitest.Start(t)
	cursor, gemini := a.Put(".cursor/mcp.json", cursorConfig), a.Put(".gemini/settings.json", geminiConfig)
	leave := a.Show(servers.Screen)
	a.WaitText("Found 3 servers in 2 apps")
	a.Capture("welcome")
	a.Tap("Review and import")
	leave()
	a.Show(importing.FirstRun)
	a.WaitText("workspaceFolder")
	a.Capture("plan")
	if strings.Contains(a.Read(), "notes") {
		t.Fatal("imported without being asked")
	}
	a.Tap("Import")
	a.WaitText("Which apps should use them?")
	a.Capture("choose")
	for _, box := range uitest.All[*widget.Check](a) {
		if box.Text != "Cursor" {
			test.Tap(box)
		}
	}
	a.Tap("Connect")
	a.WaitText("Cursor is connected")
	a.Capture("done")
	a.Tap("Done")
	if !strings.Contains(a.Read(), "[servers.time]") || !strings.Contains(cursor(), `"perch"`) || gemini() != geminiConfig {
		t.Errorf("the files are:\n%s\n%s\n%s", a.Read(), cursor(), gemini())
	}
	if !slices.Equal(a.Shell.Places, []screen.Place{{Page: screen.FirstRun}, {Page: screen.Servers}}) {
		t.Errorf("went to %v", a.Shell.Places)
	}
}

func TestOneAppIsImportedAloneAndOnce(t *testing.T) {
	a := uitest.Start(t)
	a.Put(".cursor/mcp.json", cursorConfig)
	a.Put(".gemini/settings.json", geminiConfig)
	fromCursor := func(c screen.Context) fyne.CanvasObject { return importing.Screen(c, "cursor") }
	a.Show(fromCursor)
	a.Tap("Import")
	a.Wait("the toast", func() bool { return slices.Contains(a.Shell.Toasts, "Imported 2 servers") })
	a.Show(fromCursor)
	a.WaitText("There is nothing new to import")
}
