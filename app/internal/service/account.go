package service

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"

	"perch/app/internal/home"
)

// ForAccount returns the machine's service, to run as the named account. It
// serves h if PERCH_HOME chose that, and otherwise the account's usual folders.
func ForAccount(h home.Home, username string) (Service, error) {
	account, err := user.Lookup(username)
	if err != nil {
		return Service{}, fmt.Errorf("cannot find the account %q: %w", username, err)
	}
	const root, localSystem = "0", "S-1-5-18"
	if account.Uid == root || account.Uid == localSystem {
		return Service{}, errors.New("the service will not run as root or LocalSystem, since the registry names programs to run; give --user an ordinary account")
	}
	if os.Getenv(home.Variable) == "" {
		h = usualHome(account.HomeDir)
	}
	return Service{Home: h, System: true, Account: account}, nil
}

func usualHome(dir string) home.Home {
	in := func(path string) string { return filepath.Join(dir, path, name) }
	switch runtime.GOOS {
	case "windows":
		return home.In(filepath.Join(dir, ".perch"))
	case "darwin":
		return home.Home{Config: in("Library/Application Support"), State: in("Library/Application Support"), Cache: in("Library/Caches")}
	}
	return home.Home{Config: in(".config"), State: in(".local/state"), Cache: in(".cache")}
}
