package connect

import (
	"errors"
	"fmt"
	"slices"

	"perch/app/control"
	"perch/app/internal/assistants"
)

// revision is a change to one app's connection. It is worked out in memory, and then committed whole.
type revision struct {
	Connector
	app     assistants.App
	next    *connection // nil for none
	edits   []edit
	backups map[string][]byte
	outcome control.Outcome
}

type edit struct {
	path     string
	from, to content
}

func (r *revision) warnf(format string, args ...any) {
	r.outcome.Warnings = append(r.outcome.Warnings, fmt.Sprintf(format, args...))
}

func (r *revision) plan(path string, from, to content) {
	r.edits = append(r.edits, edit{path, from, to})
	r.outcome.Files = append(r.outcome.Files, path)
	r.outcome.NeedsRestart = r.app.IgnoresListChanges
}

// commit makes the change, or if it fails leaves all as it was.
func (r *revision) commit(book *ledger) error {
	earlier := book.Apps[r.app.ID]
	record := func(c *connection) error {
		if book.Apps[r.app.ID] = c; c == nil {
			delete(book.Apps, r.app.ID)
		}
		return r.saveLedger(book)
	}
	book.noteFolders(r.next)

	var undo []func() error
	attempt := func() error {
		for name, data := range r.backups {
			if err := r.backUp(name, data); err != nil {
				return err
			}
		}
		if r.next != nil { // first, so that no crash leaves an entry that is not recorded
			if err := record(r.next); err != nil {
				return err
			}
			undo = append(undo, func() error { return record(earlier) })
		}
		for _, e := range r.edits {
			folders := missingFolders(e.path)
			undo = append(undo, func() error { removeEmpty(folders); return nil })
			if err := replace(e.path, e.from, e.to); err != nil {
				return err
			}
			undo = append(undo, func() error { return replace(e.path, e.to, e.from) })
		}
		if r.next == nil {
			return record(nil)
		}
		return nil
	}
	if err := attempt(); err != nil {
		for _, step := range slices.Backward(undo) {
			if undoErr := step(); undoErr != nil {
				return errors.Join(err, undoErr) // the record and the backups stay, for a disconnect
			}
		}
		r.dropBackups(r.next, earlier)
		return err
	}

	for _, file := range earlier.files() {
		removeEmpty(file.Folders)
	}
	if r.next != nil { // after a disconnect, the last backup stays
		r.dropBackups(earlier, r.next)
	}
	return nil
}

func (r *revision) unreadable(path string, err error) error {
	return fmt.Errorf("%s was left as it is: %w\nMend the file, and try again", path, err)
}
