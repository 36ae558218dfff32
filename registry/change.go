package registry

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"perch/internal/names"
)

// A Change is one step of an [Edit].
type Change struct {
	apply func(*document) error
}

// ErrChanged says that an entry is no longer the one that an [Update] began from.
var ErrChanged = errors.New("the entry was changed in the file meanwhile: look at it again, then repeat your change")

// Add writes a new server after the others, with the keys that are not defaults.
func Add(s Server) Change {
	return Change{func(d *document) error {
		if err := s.Validate(); err != nil {
			return err
		}
		if err := d.checkNameIsFree(s.Name, ""); err != nil {
			return err
		}
		s, defaults := s.resolved(), s.defaults()
		var settings []setting
		defaultKeys := defaults.keys()
		for i, k := range s.keys() {
			if !k.equal(defaultKeys[i]) {
				settings = append(settings, setting{k.name, k.field.value()})
			}
		}
		return d.addTable([]string{"servers", s.Name}, settings)
	}}
}

// Remove deletes a server, even one that is invalid. Its comments stay.
func Remove(name string) Change {
	return Change{func(d *document) error {
		if d.find("servers", name) == nil {
			return d.noSuchServer(name)
		}
		return d.remove("servers", name)
	}}
}

// SetEnabled turns a server on or off.
func SetEnabled(name string, enabled bool) Change {
	return Change{func(d *document) error {
		if d.find("servers", name) == nil {
			return d.noSuchServer(name)
		}
		old, err := d.server(name)
		if err != nil {
			return err
		}
		updated := old
		updated.Enabled = enabled
		return d.update(old, updated)
	}}
}

// Update turns the entry old into updated, which may have another name. It
// touches only the keys that differ, and fails with [ErrChanged] if the file's
// entry is no longer old.
func Update(old, updated Server) Change {
	return Change{func(d *document) error {
		if err := updated.Validate(); err != nil {
			return err
		}
		if d.find("servers", old.Name) == nil {
			return fmt.Errorf("%s%w", subject(old.Name), ErrChanged)
		}
		current, err := d.server(old.Name)
		if err != nil {
			return err
		}
		if old := old.resolved(); !slices.EqualFunc(current.keys(), old.keys(), key.equal) {
			return fmt.Errorf("%s%w", subject(old.Name), ErrChanged)
		}
		return d.update(current, updated.resolved())
	}}
}

// SetEndpoint changes the keys of [endpoint] that differ from e.
func SetEndpoint(e Endpoint) Change {
	return Change{func(d *document) error {
		old, defaults := Default().Endpoint, Default().Endpoint
		return d.setTopTable("endpoint", old.keys(), e.keys(), defaults.keys())
	}}
}

// setTopTable reads a table into old, and then writes the keys of updated that differ.
func (d *document) setTopTable(name string, old, updated, defaults []key) error {
	if err := join(checkKeys("", updated)); err != nil {
		return err
	}
	r := reader{document: d}
	if n := d.find(name); n != nil && (!r.isTable(n, "["+name+"]") || !r.fill("", n, old)) {
		return join(r.problems)
	}
	return d.setKeys([]string{name}, old, updated, defaults)
}

func (d *document) server(name string) (Server, error) {
	r, n := reader{document: d}, d.find("servers", name)
	if !r.isTable(n, "[servers.NAME]") {
		return Server{}, join(r.problems)
	}
	s := r.server(n)
	return s, join(r.problems)
}

func (d *document) update(old, updated Server) error {
	if updated.Name != old.Name {
		if err := d.checkNameIsFree(updated.Name, old.Name); err != nil {
			return err
		}
		if err := d.rename(d.find("servers", old.Name), updated.Name); err != nil {
			return err
		}
		if err := d.renameInProfiles(old.Name, updated.Name); err != nil {
			return err
		}
	}
	defaults := updated.defaults()
	return d.setKeys([]string{"servers", updated.Name}, old.keys(), updated.keys(), defaults.keys())
}

// setKeys writes the keys that changed, and removes those that became defaults.
func (d *document) setKeys(path []string, old, updated, defaults []key) error {
	var surplus []string
	for i, k := range updated {
		switch {
		case k.equal(old[i]):
		case k.equal(defaults[i]):
			surplus = append(surplus, k.name)
		default:
			if err := d.set(path, setting{k.name, k.field.value()}); err != nil {
				return err
			}
		}
	}
	// Removing comes last: a table of dotted keys vanishes with its last key.
	for _, name := range surplus {
		if err := d.remove(append(slices.Clip(path), name)...); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) serverNames() []string {
	var names []string
	if servers := d.find("servers"); servers != nil && servers.kind == unstable.Table {
		for _, n := range servers.children {
			names = append(names, n.name)
		}
	}
	return names
}

func (d *document) checkNameIsFree(name, except string) error {
	for _, other := range d.serverNames() {
		if other != except && names.Alike(other, name) {
			return nameTaken(name, other)
		}
	}
	return nil
}

func (d *document) noSuchServer(name string) error {
	advice := "check the name in " + d.path
	if meant := nearest(name, d.serverNames()); meant != "" {
		advice = fmt.Sprintf("did you mean %q?", meant)
	}
	return &Problem{Server: name, Key: "name", Message: fmt.Sprintf("there is no server %q: %s", name, advice)}
}
