package daemon

import (
	"cmp"

	"perch/app/control"
	"perch/supervisor"
	"perch/transport"
)

func (d *daemon) getOffer(x *exchange) error {
	server, err := x.server()
	if err != nil {
		return err
	}
	described := control.Offer{Tools: d.gateway.Tools(x.req.Context(), server.Name())}
	if offer := server.Offer(""); offer != nil {
		info := transport.ParseObject(offer.Info)
		described.Title, described.Version = cmp.Or(info.Text("title"), info.Text("name")), info.Text("version")
		described.Instructions = offer.Instructions
		described.Prompts = describeItems(offer, supervisor.Prompts)
		described.Resources = append(describeItems(offer, supervisor.Resources), describeItems(offer, supervisor.Templates)...)
	}
	return x.send(described)
}

func describeItems(offer *supervisor.Offer, list supervisor.List) (items []control.Item) {
	for _, item := range offer.Items(list) {
		fields := transport.ParseObject(item.JSON)
		described := control.Item{Name: fields.Text("name"), Description: fields.Text("description")}
		if list != supervisor.Prompts {
			described.URI = item.Key
		}
		items = append(items, described)
	}
	return items
}
