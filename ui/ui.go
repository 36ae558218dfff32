// Package ui is Perch's desktop app. It is a client of the daemon and holds no
// state of its own, so closing it stops no server.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"perch/app/control"
	"perch/assets"
	"perch/ui/internal/hush"
	"perch/ui/internal/language"
	"perch/ui/internal/look"
	"perch/ui/internal/session"
	"perch/ui/internal/tray"
	"perch/ui/internal/window"
)

func init() { hush.End() }

// Host does for the app what needs no daemon.
type Host = session.Host

// Options is what the app needs from the program around it.
type Options struct {
	ID, Name, Version string
	Daemon            *control.Client
	Host              Host
	Hidden            bool            // start with only the tray
	Relaunched        <-chan struct{} // each value raises the window
}

// Run shows the app until the person quits it, and starts the daemon if none
// runs. It must be called from the main goroutine. An error means that the app
// could not be shown, and that nothing was started.
func Run(options Options) error {
	if usesX11() && os.Getenv("DISPLAY") == "" {
		return errors.New("there is no display (DISPLAY is not set)")
	}
	app.SetMetadata(fyne.AppMetadata{
		ID: options.ID, Name: options.Name, Version: options.Version,
		Icon:       fyne.NewStaticResource("perch.png", assets.App),
		Migrations: map[string]bool{"fyneDo": true},
	})
	application := app.NewWithID(options.ID)
	desktop, ok := application.(tray.Desktop)
	if !ok {
		return errors.New("this build of Perch has no desktop driver")
	}
	language.Load(application)
	look.Apply(application)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	link := session.New(ctx, options.Daemon, options.Host, nil)
	var icon *tray.Tray
	if err := openDisplay(func() { icon = tray.New(ctx, desktop, link, window.New(ctx, application, link)) }); err != nil {
		return err
	}
	application.Lifecycle().SetOnStarted(func() {
		link.Begin()
		icon.FollowPanel()
		if !options.Hidden {
			icon.Open()
		}
		go func() {
			for range options.Relaunched {
				link.OnUI(ctx, icon.Open)
			}
		}()
	})
	application.Run()
	return nil
}

func usesX11() bool { return runtime.GOOS != "windows" && runtime.GOOS != "darwin" }

// openDisplay runs the first drawing, at which Fyne panics if it cannot reach the display.
func openDisplay(draw func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the display cannot be opened (%v)", cause)
		}
	}()
	draw()
	return nil
}
