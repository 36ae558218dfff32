// Package home says where Perch keeps a person's files.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/adrg/xdg"
)

// Variable names the environment variable that puts every file in one folder.
const Variable = "PERCH_HOME"

// Home is the set of folders that one daemon owns.
type Home struct {
	Config, State, Cache string
}

// Find returns the home that the environment selects.
func Find() (Home, error) {
	if dir := os.Getenv(Variable); dir != "" {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return Home{}, fmt.Errorf("%s: %w", Variable, err)
		}
		return In(dir), nil
	}
	if runtime.GOOS == "windows" {
		// A program started by a packaged app sees a private copy of AppData.
		return In(filepath.Join(xdg.Home, ".perch")), nil
	}
	return Home{
		Config: filepath.Join(xdg.ConfigHome, "perch"),
		State:  filepath.Join(xdg.StateHome, "perch"),
		Cache:  filepath.Join(xdg.CacheHome, "perch"),
	}, nil
}

// In returns the home that lies wholly in dir.
func In(dir string) Home {
	return Home{Config: dir, State: dir, Cache: filepath.Join(dir, "cache")}
}

// Create makes the folders, for their owner only. The cache is made when it is
// written, since Perch runs without one.
func (h Home) Create() error {
	for _, dir := range []string{h.Config, h.State} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// Registry is the file that lists the servers.
func (h Home) Registry() string { return filepath.Join(h.Config, "registry.toml") }

// Tokens is the file of assistants' bearer tokens.
func (h Home) Tokens() string { return filepath.Join(h.State, "tokens.json") }

// Seen is the file that says when each assistant was last seen.
func (h Home) Seen() string { return filepath.Join(h.State, "seen.json") }

// Control is the file in which a running daemon gives its address.
func (h Home) Control() string { return filepath.Join(h.State, "control.json") }

// Lock is the file that a daemon holds locked while it runs.
func (h Home) Lock() string { return filepath.Join(h.State, "daemon.lock") }

// Sessions is the folder that lets sessions outlive the daemon.
func (h Home) Sessions() string { return filepath.Join(h.State, "sessions") }

// DaemonLog is the daemon's own log.
func (h Home) DaemonLog() string { return filepath.Join(h.State, "logs", "daemon.log") }

// ServerLogs is the folder with a log for each server.
func (h Home) ServerLogs() string { return filepath.Join(h.State, "logs", "servers") }

// Installs is the folder of the packages and bundles that Perch has installed.
func (h Home) Installs() string { return filepath.Join(h.State, "installs") }

// Catalog is the folder that caches the catalog.
func (h Home) Catalog() string { return filepath.Join(h.Cache, "catalog") }

// Lists is the folder that caches what each server offers.
func (h Home) Lists() string { return filepath.Join(h.Cache, "lists") }
