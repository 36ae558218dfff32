package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"perch/app/control"
	"perch/app/internal/tokens"
	"perch/registry"
	"perch/supervisor"
)

func (d *daemon) getRegistry(x *exchange) error {
	reg, _ := d.loaded()
	return x.send(cmp.Or(reg, registry.Default()))
}

func (d *daemon) postEdit(x *exchange) error {
	var edit control.Edit
	if err := x.receive(&edit); err != nil {
		return err
	}
	d.editing.Lock()
	defer d.editing.Unlock()
	switch {
	case edit.Old == nil && edit.New == nil:
		return errors.New("an edit needs an old or a new entry")
	case edit.Old == nil && reflect.DeepEqual(edit.New, d.removed):
		return d.edit(d.removal.Revert(registry.Add(*edit.New)))
	case edit.Old == nil:
		return d.edit(registry.Add(*edit.New))
	case edit.New == nil:
		// The update changes nothing, and fails if the entry is not the one that was seen.
		var removal registry.Undo
		err := d.edit(removal.Record(registry.Update(*edit.Old, *edit.Old), registry.Remove(edit.Old.Name)))
		if err == nil {
			d.removed, d.removal = edit.Old, removal
		}
		return err
	}
	return d.edit(registry.Update(*edit.Old, *edit.New))
}

func (d *daemon) postEndpoint(x *exchange) error {
	var wanted registry.Endpoint
	if err := x.receive(&wanted); err != nil {
		return err
	}
	if err := d.endpoint.available(wanted.Listen); err != nil {
		return &registry.Problem{Key: "listen", Message: err.Error()}
	}
	return d.edit(registry.SetEndpoint(wanted))
}

func (d *daemon) postTool(x *exchange) error {
	var change control.ToolSwitch
	if err := x.receive(&change); err != nil {
		return err
	}
	d.editing.Lock() // quick clicks must each start from the last one's result
	defer d.editing.Unlock()
	d.reload()
	server, err := x.server()
	if err != nil {
		return err
	}
	old := server.Settings()
	updated := old
	updated.DisabledTools = slices.DeleteFunc(slices.Clone(old.DisabledTools), func(name string) bool { return name == change.Tool })
	if !change.Enabled {
		updated.DisabledTools = append(updated.DisabledTools, change.Tool)
	} else if updated.ToolDisabled(change.Tool) {
		return fmt.Errorf("a pattern in disabled_tools covers %s; edit the server to change that", change.Tool)
	}
	return d.edit(registry.Update(old, updated))
}

func (d *daemon) postTry(x *exchange) error {
	var entry registry.Server
	if err := x.receive(&entry); err != nil {
		return err
	}
	entry.Enabled = true
	if err := entry.Validate(); err != nil {
		return err
	}
	trials, err := supervisor.Try(x.req.Context(), d.supervision, entry)
	if err != nil {
		return err
	}
	status := trials[0].Status
	trial := control.Trial{Protocol: status.Protocol, Tools: []string{}}
	if problem := status.Problem; problem != nil {
		trial.Error, trial.ErrorCode, trial.NextStep = problem.Cause, problem.Code, problem.NextStep
	}
	for _, tool := range trials[0].Offer.Items(supervisor.Tools) {
		trial.Tools = append(trial.Tools, tool.Key)
	}
	return x.send(trial)
}

func (d *daemon) getToken(x *exchange) error {
	set, err := tokens.Load(d.options.Home.Tokens())
	if err != nil {
		return err
	}
	return x.send(set.Named(tokens.Default).Token)
}

func (d *daemon) postToken(x *exchange) error {
	if _, err := tokens.Rotate(d.options.Home.Tokens()); err != nil {
		return err
	}
	d.reload()
	return d.getToken(x)
}
