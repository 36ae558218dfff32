package connect

import (
	"errors"
	"maps"
	"os"
	"slices"

	"perch/app/internal/assistants/configfile"
)

func (r *revision) disconnect(earlier *connection) error {
	r.outcome.Files = []string{}
	for _, file := range earlier.Files {
		if err := r.leave(file); err != nil {
			return err
		}
	}
	return nil
}

// leave plans to take Perch out of one file.
func (r *revision) leave(file fileRecord) error {
	now, err := read(file.Path)
	if err != nil {
		return err
	}
	after, err := r.without(file, now)
	if err != nil || !now.exists {
		return err
	}
	for _, moved := range file.Moved {
		if name := moved.Cutting.Name; moved.Server != "" && !slices.Contains(r.outcome.Moved, name) {
			r.outcome.Moved = append(r.outcome.Moved, name)
		}
	}
	r.plan(file.Path, now, after)
	return nil
}

// without returns a file as it is without Perch: the original, if nobody else has changed it since.
func (r *revision) without(file fileRecord, now content) (content, error) {
	if !now.exists {
		if len(file.Moved) > 0 {
			r.warnf("%s is gone. The servers that it had are in %s.", file.Path, r.backupPath(file.Backup))
		}
		return now, nil
	}
	if digest(now.data) == file.Written {
		if file.Backup == "" {
			return content{}, nil
		}
		if original, err := os.ReadFile(r.backupPath(file.Backup)); err == nil {
			if now.mode == file.Mode&^0o077 { // as Perch narrowed it for the token
				now.mode = file.Mode
			}
			return content{true, original, now.mode}, nil
		}
	}

	for _, name := range slices.Sorted(maps.Keys(file.Entries)) {
		entry, present, err := configfile.Get(r.app, now.data, name)
		if err == nil && present && isOurs(entry, r.app.ID) {
			now.data, _, err = configfile.Remove(r.app, now.data, name)
		}
		if err != nil {
			return now, r.unreadable(file.Path, err)
		}
	}
	for _, moved := range file.Moved {
		switch data, err := configfile.Restore(r.app, now.data, moved.Cutting); {
		case errors.Is(err, configfile.ErrTaken):
			r.warnf("%s has a server named %q again, which stays. The earlier one is in %s.", r.app.Name, moved.Cutting.Name, r.backupPath(file.Backup))
		case err != nil:
			return now, r.unreadable(file.Path, err)
		default:
			now.data = data
		}
	}
	return now, nil
}
