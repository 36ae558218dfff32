package connect

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"perch/app/internal/assistants/configfile"
	"perch/app/internal/assistants/importer"
	"perch/registry"
)

// connect plans to take the earlier connection, if any, out of its files, and to write the new one.
func (r *revision) connect(earlier *connection, reg *registry.Registry, to link) error {
	r.next, r.backups = &connection{How: to.how}, map[string][]byte{}
	if to.how.HTTP {
		r.next.Address = to.address()
	}
	targets, records := r.targets(), map[string]fileRecord{}
	for _, file := range earlier.files() {
		if records[file.Path] = file; !slices.Contains(targets, file.Path) {
			if err := r.leave(file); err != nil {
				return err
			}
		}
	}
	r.outcome.Moved = nil
	for _, path := range targets {
		if err := r.enter(path, records[path], reg, to); err != nil {
			return err
		}
	}

	switch {
	case len(r.outcome.Moved) > 0 && !to.how.Each:
		r.warnf("Tools now have names such as SERVER__TOOL under %q, so look over %s's permission rules. "+
			"To keep the old names, connect with an entry for each server (--each).", entryName, r.app.Name)
	case earlier != nil && earlier.How.Move && !to.how.Move:
		r.warnf("The servers that were moved are back in %s. To take them out again, connect with --move.", r.app.Name)
	}
	return nil
}

// targets returns the files that the app reads, or else the one to create.
func (r *revision) targets() []string {
	if present := r.app.Present(r.Places); len(present) > 0 {
		if r.app.ReadsEveryFile {
			return present
		}
		return present[:1]
	}
	files := r.app.Files(r.Places)
	inFolder := slices.IndexFunc(files, func(path string) bool {
		_, err := os.Stat(filepath.Dir(path))
		return err == nil
	})
	return []string{files[max(inFolder, 0)]}
}

func (r *revision) enter(path string, earlier fileRecord, reg *registry.Registry, to link) error {
	now, err := read(path)
	if err != nil {
		return err
	}
	base := now
	if earlier.Path != "" {
		if base, err = r.without(earlier, now); err != nil {
			return err
		}
	}
	file := fileRecord{Path: path, Mode: base.mode, Folders: missingFolders(path)}
	if base.exists {
		file.Backup = r.app.ID + "-" + digest(base.data)[:12] + "-" + filepath.Base(path)
		r.backups[file.Backup] = base.data
	}

	movable, err := r.movable(path, now, earlier, reg, to)
	if err != nil {
		return r.unreadable(path, err)
	}
	data, err := r.move(&file, base.data, movable)
	if err != nil {
		return r.unreadable(path, err)
	}
	if data, err = r.add(&file, data, reg, to); err != nil {
		return err
	}

	mode := base.mode
	if !base.exists {
		mode = ownerOnly
	} else if to.how.HTTP {
		mode &^= 0o077 // it now holds a token
	}
	file.Written = digest(data)
	r.next.Files = append(r.next.Files, file)
	r.plan(path, now, content{true, data, mode})
	return nil
}

// served lists the servers that the app will reach through Perch.
func served(reg *registry.Registry, profile string) (names []string) {
	chosen, limited := reg.Profile(profile)
	for _, server := range reg.Servers {
		if server.Enabled && (!limited || slices.Contains(chosen.Servers, server.Name)) {
			names = append(names, server.Name)
		}
	}
	return names
}

// movable maps the entries to take out to the servers that stand in for them.
func (r *revision) movable(path string, now content, earlier fileRecord, reg *registry.Registry, to link) (map[string]string, error) {
	if !to.how.Move || !now.exists {
		return nil, nil
	}
	hosted, err := importer.Hosted(r.Places, reg, r.app, path)
	if err != nil {
		return nil, err
	}
	movable := map[string]string{}
	for _, moved := range earlier.Moved {
		entry, present, _ := configfile.Get(r.app, now.data, moved.Cutting.Name) // Hosted has parsed it
		if !present || isOurs(entry, r.app.ID) {
			movable[moved.Cutting.Name] = moved.Server
		}
	}
	maps.Copy(movable, hosted)
	reached := served(reg, to.how.Profile)
	maps.DeleteFunc(movable, func(_, server string) bool { return !slices.Contains(reached, server) })
	if len(movable) == 0 && !to.how.Each {
		r.warnf("No server in %s is one that Perch serves to it, so none was moved. `perch import %s` brings them in.", path, r.app.ID)
	}
	return movable, nil
}

func (r *revision) move(file *fileRecord, data []byte, movable map[string]string) ([]byte, error) {
	for _, name := range slices.Sorted(maps.Keys(movable)) {
		rest, cutting, err := configfile.Remove(r.app, data, name)
		if err != nil {
			return nil, err
		}
		data, file.Moved = rest, append(file.Moved, movedEntry{movable[name], cutting})
		if movable[name] != "" && !slices.Contains(r.outcome.Moved, name) {
			r.outcome.Moved = append(r.outcome.Moved, name)
		}
	}
	return data, nil
}

// add writes Perch's entries, and never over somebody else's.
func (r *revision) add(file *fileRecord, data []byte, reg *registry.Registry, to link) ([]byte, error) {
	file.Entries = map[string]string{entryName: ""}
	if to.how.Each {
		file.Entries = oneForEach(served(reg, to.how.Profile), file.Moved)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Entries)) {
		there, taken, err := configfile.Get(r.app, data, name)
		switch {
		case err != nil || !taken:
		case isOurs(there, r.app.ID) || importer.IsPerch(there.Command, there.Args, there.URL, reg):
			data, err = r.move(file, data, map[string]string{name: ""})
		case to.how.Each:
			r.warnf("%s has its own server named %q, so Perch's was not added.", r.app.Name, name)
			delete(file.Entries, name)
			continue
		default:
			return nil, fmt.Errorf("%s has a server named %q that does not lead to Perch; rename it, and try again", file.Path, name)
		}
		if err == nil {
			data, err = configfile.Put(r.app, data, name, to.entry(file.Entries[name]))
		}
		if err != nil {
			return nil, r.unreadable(file.Path, err)
		}
	}
	if len(file.Entries) == 0 {
		return nil, errors.New("there is no server to write an entry for; add some with `perch import` or `perch add`")
	}
	return data, nil
}

// oneForEach names an entry for each server: as the app knew it, or else as Perch does.
func oneForEach(servers []string, moved []movedEntry) map[string]string {
	entries := map[string]string{}
	for _, server := range servers {
		if !slices.ContainsFunc(moved, func(m movedEntry) bool { return m.Server == server }) {
			entries[server] = server
		}
	}
	for _, m := range moved {
		entries[m.Cutting.Name] = m.Server
	}
	return entries
}
