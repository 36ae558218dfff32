package registry

import "bytes"

// An Undo takes an edit back to the byte, with the order and the unknown keys
// that making the opposite change would lose.
type Undo struct {
	before, after []byte
}

// Record returns a change that makes these, and can be undone.
func (u *Undo) Record(changes ...Change) Change {
	return Change{func(d *document) error {
		u.before = bytes.Clone(d.data)
		_, err := d.change(changes)
		u.after = bytes.Clone(d.data)
		return err
	}}
}

// Revert returns a change that restores the file or, if that has been edited since, makes the other change.
func (u *Undo) Revert(otherwise Change) Change {
	return Change{func(d *document) error {
		if !bytes.Equal(d.data, u.after) {
			return otherwise.apply(d)
		}
		restored, err := parseDocument(d.path, u.before)
		if err == nil {
			*d = *restored
		}
		return err
	}}
}
