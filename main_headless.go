//go:build headless

package main

import (
	"errors"
	"os"

	"perch/app"
)

func main() {
	os.Exit(app.Run(manifest, func(app.Host) error { return errors.New("this is the headless build, and perch-tray is not beside it") }))
}
