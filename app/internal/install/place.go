package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"perch/app/control"
	"perch/registry"
)

const lockFile = ".lock"

// place is the folder of one install. Whoever changes it holds its lock.
type place struct {
	id, dir string
	record  record
	lock    *flock.Flock
}

func (m Manager) place(id string) *place {
	dir := filepath.Join(m.Home.Installs(), id)
	return &place{id: id, dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
}

func (p *place) path(elements ...string) string {
	return filepath.Join(p.dir, filepath.Join(elements...))
}

func (p *place) release() { _ = p.lock.Unlock() }

// inTurn keeps the making, locking and removing of installs' folders apart.
func (m Manager) inTurn(ctx context.Context, do func() error) error {
	lock := flock.New(filepath.Join(m.Home.Installs(), lockFile))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return do()
}

// freePlace is where a new server's files would go.
func (m Manager) freePlace(server string) *place {
	base := cmp.Or(folderName(strings.ToLower(server)), "server")
	for p, n := m.place(base), 2; ; p, n = m.place(fmt.Sprintf("%s-%d", base, n)), n+1 {
		if _, err := os.Lstat(p.dir); err != nil {
			return p
		}
	}
}

// claim makes and locks the folder of a new install.
func (m Manager) claim(ctx context.Context, server string) (p *place, err error) {
	if err := os.MkdirAll(m.Home.Installs(), 0o700); err != nil {
		return nil, err
	}
	err = m.inTurn(ctx, func() error {
		p = m.freePlace(server)
		if err := os.Mkdir(p.dir, 0o700); err != nil {
			return err
		}
		return p.lock.Lock()
	})
	return p, err
}

// hold locks an install that exists.
func (m Manager) hold(ctx context.Context, p *place) error {
	return m.inTurn(ctx, func() error {
		locked, err := p.lock.TryLock()
		if err == nil && !locked {
			err = errors.New("another update of this install is under way: wait for it to end")
		}
		return err
	})
}

// placeOf finds the install and the release that an entry runs from. The place is nil if there is none.
func (m Manager) placeOf(entry registry.Server) (*place, release, error) {
	for _, used := range mentions(entryText(entry)) {
		p := m.place(used.id)
		if _, err := os.Stat(p.dir); errors.Is(err, fs.ErrNotExist) {
			continue // another program's folder of installs
		}
		var err error
		if p.record, err = readRecord(p.path(recordFile)); err != nil {
			return nil, release{}, err
		}
		if current, found := p.record.in(used.folder); found {
			return p, current, nil
		}
	}
	return nil, release{}, nil
}

func (p *place) describe(server string, current release) control.Install {
	previous, _ := p.record.in(current.Previous)
	install := control.Install{Server: server, Version: current.Version, Previous: previous.Version, Folder: p.path(current.Folder)}
	if p.record.Package != nil {
		install.Kind, install.Package = p.record.Package.Kind, p.record.Package.Name
	} else {
		install.Kind, install.Package, install.NeedsFile = bundleKind, p.record.Bundle.Name, p.record.Bundle.Entry == ""
	}
	return install
}

// newRelease chooses a version's folder, and clears what a killed install left there.
func (p *place) newRelease(version string) (release, error) {
	base := folderFor(version)
	folder := base
	for n := 2; ; n++ {
		if _, taken := p.record.find(func(one release) bool { return strings.EqualFold(one.Folder, folder) }); !taken && folder != recordFile {
			return release{Version: version, Folder: folder}, os.RemoveAll(p.path(folder))
		}
		folder = fmt.Sprintf("%s-%d", base, n)
	}
}

func folderFor(version string) string { return cmp.Or(folderName(version), "unnumbered") }

// folderName keeps of a text what every system takes as a name, and no registry needs to escape.
func folderName(text string) string {
	name := strings.Map(func(r rune) rune {
		if isNameCharacter(r) {
			return r
		}
		return '-'
	}, text)
	name = strings.Trim(name[:min(len(name), 48)], ".-")
	if !filepath.IsLocal(name) { // such as "nul" on Windows
		return ""
	}
	return name
}

func isNameCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' || r == '_'
}
