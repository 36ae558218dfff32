package window

import (
	"os"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"

	"perch/ui/internal/screen"
	"perch/ui/internal/uitest"
)

func TestADroppedBundleIsInstalledAndOtherFilesAreExplained(t *testing.T) {
	a, w := start(t)
	path := filepath.Join(t.TempDir(), "My notes 笔记.DXT")
	if err := os.Rename(uitest.Bundle(t, "1.0.0", "", ""), path); err != nil {
		t.Fatal(err)
	}
	bundle := storage.NewFileURI(path)
	w.dropped([]fyne.URI{storage.NewFileURI(a.Registry())})
	a.WaitText("registry.toml is not a bundle")
	if w.dropped([]fyne.URI{bundle}); w.place.Page != screen.Servers {
		t.Fatal("a screen opened behind the dialog")
	}
	a.Tap("Close")
	w.dropped([]fyne.URI{bundle, bundle})
	a.WaitText("one bundle at a time")
	a.Tap("Close")

	w.dropped([]fyne.URI{bundle})
	a.WaitText("What will happen")
	checkFit(t, w)
	a.Tap("Install")
	a.WaitText("Running")
	a.WaitText("1.0.0")
	checkFit(t, w)
	a.Capture("bundle-installed")
}
