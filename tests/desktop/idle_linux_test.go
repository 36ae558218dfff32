package desktop

import (
	"fmt"
	"testing"
	"time"

	"perch/tests/internal/rig"
)

// BenchmarkTray is part of `make bench`. It is here because it needs this package's desktop.
func BenchmarkTray(b *testing.B) {
	const settle, watch = 5 * time.Second, 10 * time.Second
	var servers []string
	for i := range 10 {
		servers = append(servers, rig.Echo(b, "-tools", "10").Entry(fmt.Sprint("s", i)))
	}
	perch := rig.Start(b, servers...)
	panel := newPanel(b)
	tray := panel.launch(perch, "--hidden")
	for i := range servers {
		panel.find(running(fmt.Sprint("s", i)))
	}
	fmt.Printf("\nThe idle tray with 10 servers, drawn in software: RSS, and CPU over %v\n", watch)
	measure := func(state string) {
		time.Sleep(settle)
		meter := rig.NewMeter(b, tray.PID())
		time.Sleep(watch)
		fmt.Printf("%-22s%v   %s\n", state, rig.ResidentOf(b, tray.PID()), meter.Load())
	}
	measure("window never shown")
	panel.click("^Open Perch")
	panel.awaitWindow(true)
	measure("window shown")
	panel.press("alt+F4")
	panel.awaitWindow(false)
	measure("window closed again")
}
