package connect

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"perch/app/internal/assistants/configfile"
	"perch/app/internal/tokens"
)

// Refresh gives connected apps a changed port or token, and follows a renamed profile.
// An app that cannot be updated holds up no other, and is tried again the next time.
func (c Connector) Refresh() (changed bool, err error) {
	if book, err := c.readLedger(); err != nil || len(book.Apps) == 0 {
		return false, err
	}
	if c.Endpoint == "" {
		reg, err := c.registry()
		if err != nil {
			return false, err
		}
		c.Endpoint = c.endpoint(reg)
	}
	err = c.withLedger(func(book *ledger) error {
		set, err := tokens.Load(c.Home.Tokens())
		if err != nil {
			return err
		}
		var failures []error
		for _, id := range slices.Sorted(maps.Keys(book.Apps)) {
			earlier, holder := book.Apps[id], set.Named(id)
			if holder == nil { // a token that was taken away stays away, and List says so
				continue
			}
			to := link{how: earlier.How, endpoint: c.Endpoint, token: holder.Token}
			to.how.Profile = holder.Profile
			if to.how == earlier.How && (!to.how.HTTP || to.address() == earlier.Address) {
				continue
			}
			change := revision{Connector: c, app: appOrStranger(id)}
			err := change.refresh(earlier, to)
			if err == nil {
				err = change.commit(book)
			}
			changed, failures = changed || err == nil, append(failures, err)
		}
		return errors.Join(failures...)
	})
	return changed, err
}

func (r *revision) refresh(earlier *connection, to link) error {
	r.next = &connection{How: to.how, Files: slices.Clone(earlier.Files)}
	if !to.how.HTTP {
		return nil
	}
	r.next.Address = to.address()
	for i, file := range r.next.Files {
		now, err := read(file.Path)
		if err != nil {
			return err
		}
		untouched, after := digest(now.data) == file.Written, now
		for _, name := range slices.Sorted(maps.Keys(file.Entries)) {
			if after.data, err = r.redirect(after.data, name, to.entry(file.Entries[name]), untouched); err != nil {
				return r.unreadable(file.Path, err)
			}
		}
		if untouched {
			r.next.Files[i].Written = digest(after.data)
		}
		if !after.equal(now) {
			after.mode &^= 0o077
			r.plan(file.Path, now, after)
		}
	}
	return nil
}

// redirect gives an entry that is still there its new URL and token.
func (r *revision) redirect(data []byte, name string, want configfile.Entry, untouched bool) ([]byte, error) {
	have, present, err := configfile.Get(r.app, data, name)
	haveToken, wantToken := have.Headers["Authorization"], want.Headers["Authorization"]
	if err != nil || !present || !isOurs(have, r.app.ID) || have.URL == "" || have.URL == want.URL && haveToken == wantToken {
		return data, err
	}
	if untouched {
		return configfile.Put(r.app, data, name, want)
	}
	// Apps keep settings of their own in the entry, such as the tools that are always allowed.
	data, cutting, err := configfile.Remove(r.app, data, name)
	if err != nil {
		return nil, err
	}
	cutting.Text = strings.NewReplacer(have.URL, want.URL, haveToken, wantToken).Replace(cutting.Text)
	return configfile.Restore(r.app, data, cutting)
}
