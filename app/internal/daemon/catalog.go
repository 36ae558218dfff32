package daemon

import (
	"context"
	"fmt"

	"perch/app/control"
	"perch/app/internal/catalog"
	"perch/registry"
)

func (d *daemon) setCatalogUp() (feature, error) {
	// The first read takes a while, so it outlives a search that is given up for the next.
	open, stopReading := context.WithCancel(context.Background())
	return feature{
		routes: map[string]func(*exchange) error{
			"POST /v1/catalog":          func(x *exchange) error { return d.searchCatalog(open, x) },
			"POST /v1/catalog/settings": d.postCatalogSettings,
		},
		close: stopReading,
	}, nil
}

func (d *daemon) searchCatalog(ctx context.Context, x *exchange) error {
	var query control.CatalogQuery
	if err := x.receive(&query); err != nil {
		return err
	}
	reg, err := d.loaded()
	if reg == nil { // the default may be a host that the person chose not to call
		return fmt.Errorf("the registry says which catalog to read, so mend it first: %w", err)
	}
	results, err := catalog.New(reg.Catalog.URL, d.options.Home.Catalog()).Search(ctx, query)
	if err != nil {
		return err
	}
	return x.send(results)
}

func (d *daemon) postCatalogSettings(x *exchange) error {
	var settings registry.Catalog
	if err := x.receive(&settings); err != nil {
		return err
	}
	return d.edit(registry.SetCatalog(settings))
}
