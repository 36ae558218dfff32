package assistants

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"perch/ui/internal/language"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/uitest"
)

const cursorFile, cursorConfig = ".cursor/mcp.json", "{\n  \"mcpServers\": {}\n}\n"

func TestOneClickConnectsAndAnotherGivesTheFileBack(t *testing.T) {
	a := uitest.Start(t)
	read := a.Put(cursorFile, cursorConfig)
	a.Show(Screen)
	a.WaitText("Not found on this computer")
	a.Tap("Connect")
	a.WaitText("Connected  ·  All servers  ·  Not seen yet")
	a.Capture("connected")
	if !strings.Contains(read(), `"perch"`) {
		t.Fatalf("the file is %s", read())
	}
	a.Tap("Disconnect")
	a.WaitText("Cursor is disconnected")
	if read() != cursorConfig {
		t.Errorf("the file is %s", read())
	}
}

func TestAVanishedEntryIsFlaggedAndABrokenFileRefused(t *testing.T) {
	a := uitest.Start(t)
	a.Put(cursorFile, cursorConfig)
	a.Show(Screen)
	a.Tap("Connect")
	a.WaitText("Cursor is connected")
	a.Put(cursorFile, cursorConfig)
	a.WaitText("Perch's entry has gone")
	read := a.Put(cursorFile, "{ broken")
	a.Tap("Connect again")
	a.WaitText("Cursor could not be connected")
	a.Capture("vanished")
	if read() != "{ broken" {
		t.Errorf("the file is %s", read())
	}
}

func TestOptionsChooseAProfileAndTheAddress(t *testing.T) {
	a := uitest.Start(t, uitest.Server(t, "one"), "[profiles.work]\nservers = ['one']")
	read := a.Put(cursorFile, cursorConfig)
	a.Show(func(c screen.Context) fyne.CanvasObject { return Options(c, "cursor") })
	a.WaitText("Connect by address")
	uitest.All[*widget.Select](a)[0].SetSelected("work")
	test.Tap(uitest.All[*look.Switch](a)[2])
	a.Tap("Connect")
	a.WaitText("Connected  ·  work")
	a.WaitText("Settings can start Perch at login")
	a.Capture("options")
	if !strings.Contains(read(), "http://127.0.0.1") || a.Shell.Unsaved() {
		t.Errorf("unsaved is %v, and the file is %s", a.Shell.Unsaved(), read())
	}
}

func TestTheTokenIsCopiedButNotShown(t *testing.T) {
	a := uitest.Start(t)
	a.Show(Snippets)
	a.WaitText("By address")
	a.Capture("snippets")
	token, err := a.Control.Token(t.Context())
	if err != nil || a.Shows(token) {
		t.Fatalf("%v; the window shows %s", err, a.Text())
	}
	for i, want := range []string{`"stdio"`, "Bearer " + token} {
		test.Tap(uitest.All[*widget.Button](a)[1+i])
		if copied := fyne.CurrentApp().Clipboard().Content(); !json.Valid([]byte(copied)) || !strings.Contains(copied, want) {
			t.Errorf("copied %s", copied)
		}
	}
}

func TestLastSeenIsRounded(t *testing.T) {
	language.Choose(test.NewTempApp(t), language.English)
	now := time.Now()
	for ago, want := range map[time.Duration]string{time.Second: "Seen just now", time.Minute: "Seen 1 minute ago", 5 * time.Hour: "Seen 5 hours ago", 50 * time.Hour: "Seen 2 days ago"} {
		if got := lastSeen(now.Add(-ago), now); got != want {
			t.Errorf("%s ago is %q", ago, got)
		}
	}
}
