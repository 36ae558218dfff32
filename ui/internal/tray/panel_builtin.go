//go:build windows || darwin

package tray

import "context"

// watchPanel has nothing to watch: the panel is part of the system.
func watchPanel(_ context.Context, changed func(hosted bool)) { changed(true) }
