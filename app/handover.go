package app

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// handOver leaves this launch, with its arguments, to the tray program.
func handOver(tray string) (err error) {
	if runtime.GOOS == "windows" { // where no process can become another
		err = exec.Command(tray, os.Args[1:]...).Start()
	} else {
		err = syscall.Exec(tray, append([]string{tray}, os.Args[1:]...), os.Environ())
	}
	if err != nil {
		return fmt.Errorf("cannot open %s: %w\nInstall Perch again, or run `perch serve` to host your servers without the tray", tray, err)
	}
	return nil
}
