//go:build !darwin && !windows

package secrets

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/godbus/dbus/v5"
)

const (
	probeSeesLock = true
	busVariable   = "DBUS_SESSION_BUS_ADDRESS"
)

// probe looks at the keychain without a prompt. It goes before every call of
// go-keyring, which would start a bus, and leave it running, if it found none.
func probe(ctx context.Context) (isLocked bool, err error) {
	address := busAddress()
	if address == "" {
		return false, errNoKeychain
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	isLocked, err = askBus(ctx, address)
	if err != nil && ctx.Err() != nil {
		return false, errNoAnswer // a slow keychain is still one
	}
	return isLocked, err
}

func askBus(ctx context.Context, address string) (isLocked bool, err error) {
	bus, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return false, errNoKeychain
	}
	defer func() { _ = bus.Close() }()
	// The collections that go-keyring uses, in its order.
	for _, path := range []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login", "/org/freedesktop/secrets/aliases/default"} {
		err := bus.Object("org.freedesktop.secrets", path).
			CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, "org.freedesktop.Secret.Collection", "Locked").Store(&isLocked)
		if err == nil || !errors.As(err, new(dbus.Error)) {
			return isLocked, err
		}
	}
	return false, errNoKeychain
}

// busAddress also finds the bus of a login that began after Perch did.
func busAddress() string {
	if address := os.Getenv(busVariable); address != "" && address != "autolaunch:" {
		return address
	}
	socket := filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus")
	if _, err := os.Stat(socket); err != nil || !filepath.IsAbs(socket) {
		return ""
	}
	address := "unix:path=" + dbus.EscapeBusAddressValue(socket)
	_ = os.Setenv(busVariable, address) // the only way to tell go-keyring
	return address
}
