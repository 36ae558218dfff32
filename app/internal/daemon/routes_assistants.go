package daemon

import (
	"fmt"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/app/internal/assistants/connect"
	"perch/app/internal/assistants/importer"
	"perch/app/internal/tokens"
	"perch/registry"
)

func (d *daemon) connector() (connect.Connector, error) {
	places, err := assistants.Here()
	places.Secret = d.secrets.store.Lookup
	url, _ := d.endpoint.state() // where it should listen will do
	return connect.Connector{Home: d.options.Home, Places: places, Endpoint: url, ToolCount: d.gateway.ToolCount}, err
}

// refreshAssistants gives connected apps a changed port or token.
func (d *daemon) refreshAssistants() {
	connector, err := d.connector()
	if err == nil {
		_, err = connector.Refresh()
	}
	if err != nil {
		d.log.Error("cannot update the connected apps", "error", err)
	}
}

func (d *daemon) getAssistants(x *exchange) error {
	connector, err := d.connector()
	if err != nil {
		return err
	}
	apps, err := connector.List()
	if err != nil {
		return err
	}
	seen := d.sightings.read().Seen
	for i := range apps {
		apps[i].LastSeen = seen[apps[i].ID]
	}
	return x.send(apps)
}

func (d *daemon) postConnect(x *exchange) error {
	var how control.Connection
	if err := x.receive(&how); err != nil {
		return err
	}
	d.gateway.Tools(x.req.Context(), "") // the app may keep the first list that it gets
	return d.changeAssistant(x, func(c connect.Connector) (control.Outcome, error) { return c.Connect(how) })
}

func (d *daemon) postDisconnect(x *exchange) error {
	var app string
	if err := x.receive(&app); err != nil {
		return err
	}
	return d.changeAssistant(x, func(c connect.Connector) (control.Outcome, error) { return c.Disconnect(app) })
}

func (d *daemon) changeAssistant(x *exchange, change func(connect.Connector) (control.Outcome, error)) error {
	connector, err := d.connector()
	if err != nil {
		return err
	}
	outcome, err := change(connector)
	if d.reload(); err != nil {
		return err
	}
	return x.send(outcome)
}

func (d *daemon) postImport(x *exchange) error {
	var from control.Import
	if err := x.receive(&from); err != nil {
		return err
	}
	places, err := assistants.Here()
	if err != nil {
		return err
	}
	places.Secret = d.secrets.store.Lookup
	plan, err := importer.Run(places, d.options.Home.Registry(), from)
	if err != nil {
		return err
	}
	if !from.DryRun {
		d.reload()
	}
	return x.send(plan)
}

func (d *daemon) postProfile(x *exchange) error {
	var edit control.ProfileEdit
	if err := x.receive(&edit); err != nil {
		return err
	}
	h := d.options.Home
	set, err := tokens.Load(h.Tokens())
	if err != nil {
		return err
	}
	for _, assistant := range set.Assistants {
		if edit.New == nil && edit.Old != nil && assistant.Profile == edit.Old.Name {
			return fmt.Errorf("%s uses this profile; give it another, or disconnect it, first", assistant.Name)
		}
	}
	if _, err := registry.Edit(h.Registry(), registry.ChangeProfile(edit.Old, edit.New)); err != nil {
		return err
	}
	defer d.reload()
	if edit.Old != nil && edit.New != nil && edit.Old.Name != edit.New.Name {
		_, err = tokens.Rebind(h.Tokens(), edit.Old.Name, edit.New.Name)
	}
	return err
}

func (d *daemon) postProfileSizes(x *exchange) error {
	var profile registry.Profile
	if err := x.receive(&profile); err != nil {
		return err
	}
	return x.send(control.ListSizes{All: d.gateway.ListSize(profile, registry.AllTools), Search: d.gateway.ListSize(profile, registry.SearchTools)})
}
