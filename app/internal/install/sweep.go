package install

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"perch/registry"
)

// mention is a path into an install. Its folder may be empty.
type mention struct{ id, folder string }

// mentions ignores what comes before "installs", which a person may have written with "~" or a variable.
func mentions(text string) (found []mention) {
	next := func(text string) (name, rest string) {
		path := strings.TrimLeft(text, `/\`)
		if path == text {
			return "", text
		}
		rest = strings.TrimLeftFunc(path, isNameCharacter)
		return strings.TrimRight(path[:len(path)-len(rest)], "."), rest
	}
	for {
		var ok bool
		if _, text, ok = strings.Cut(text, "installs"); !ok {
			return found
		}
		if id, rest := next(text); id != "" {
			folder, _ := next(rest)
			found = append(found, mention{id, folder})
		}
	}
}

func entryText(entry registry.Server) string {
	return strings.Join(slices.Concat([]string{entry.Command}, entry.Args, []string{entry.Cwd}, slices.Sorted(maps.Values(entry.Env))), "\n")
}

// UsedBy lists the installs that a server points into.
func (m Manager) UsedBy(server string) []string {
	entry, _ := m.entry(server) // one that cannot be read points nowhere
	return m.usedBy(entry)
}

func (m Manager) usedBy(entry registry.Server) (ids []string) {
	for _, used := range mentions(entryText(entry)) {
		if _, err := os.Stat(m.place(used.id).path(recordFile)); err == nil && !slices.Contains(ids, used.id) {
			ids = append(ids, used.id)
		}
	}
	return ids
}

// mentioned reads the registry's comments too, and fails unless the file is valid.
func (m Manager) mentioned() ([]mention, error) {
	data, err := os.ReadFile(m.Home.Registry())
	if err != nil {
		return nil, err
	}
	reg, err := registry.Parse(m.Home.Registry(), data)
	if err != nil {
		return nil, err
	}
	found := mentions(string(data))
	for _, entry := range reg.Servers {
		found = append(found, mentions(entryText(entry))...)
	}
	return found, nil
}

// SweepAll is Sweep for every install, and for bundles that were downloaded and never installed.
func (m Manager) SweepAll() error {
	m.sweepDownloads()
	folders, _ := os.ReadDir(m.Home.Installs()) // without the folder there is nothing to sweep
	var ids []string
	for _, folder := range folders {
		if folder.IsDir() {
			ids = append(ids, folder.Name())
		}
	}
	return m.Sweep(ids...)
}

// Sweep removes those of the installs that the registry does not mention, and that nobody is working on.
func (m Manager) Sweep(ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return m.inTurn(ctx, func() error {
		// An install saves its entry before it lets go, so the registry is read after the locks.
		idle := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !m.place(id).isIdleAndOurs() })
		used, err := m.mentioned()
		if err != nil {
			return err
		}
		for _, id := range idle {
			if !slices.ContainsFunc(used, func(one mention) bool { return one.id == id }) {
				err = errors.Join(err, m.place(id).remove())
			}
		}
		return err
	})
}

func (p *place) isIdleAndOurs() bool {
	if _, err := os.Stat(p.lock.Path()); err != nil {
		return false
	}
	defer p.release()
	locked, _ := p.lock.TryLock()
	_, err := readRecord(p.path(recordFile))
	return locked && !errors.As(err, new(newerFormatError))
}

// remove takes the lock file last, so that a later sweep knows what is left as ours.
func (p *place) remove() error {
	if err := p.removeAllBut(nil); err != nil {
		return err
	}
	return os.RemoveAll(p.dir)
}

func (p *place) removeAllBut(keep []string) error {
	files, err := os.ReadDir(p.dir)
	for _, file := range files {
		if name := file.Name(); name != lockFile && !slices.Contains(keep, name) {
			err = errors.Join(err, os.RemoveAll(p.path(name)))
		}
	}
	return err
}

// prune keeps the releases in use and the one before each. What it cannot remove, the next one does.
func (m Manager) prune(p *place) {
	used, err := m.mentioned()
	if err != nil {
		return
	}
	keep := []string{recordFile}
	for _, one := range used {
		if current, found := p.record.in(one.folder); found && one.id == p.id {
			keep = append(keep, current.Folder, current.Previous)
		}
	}
	if len(keep) == 1 {
		return // the server was removed meanwhile, which may yet be undone
	}
	p.record.Releases = slices.DeleteFunc(p.record.Releases, func(one release) bool { return !slices.Contains(keep, one.Folder) })
	if p.record.write(p.path(recordFile)) == nil {
		_ = p.removeAllBut(keep)
	}
}
