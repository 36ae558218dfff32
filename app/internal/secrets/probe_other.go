//go:build darwin || windows

package secrets

import "context"

const probeSeesLock = false

// probe has nothing to ask: these systems always have a keychain, and only a call shows that it is locked.
func probe(context.Context) (isLocked bool, err error) { return false, nil }
