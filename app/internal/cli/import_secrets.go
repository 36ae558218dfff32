package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"perch/app/control"
	"perch/app/internal/assistants/importer"
	"perch/registry"
)

// importWithSecrets carries out a plan with its token-like values in the store, and moves those
// of the registry's servers too. It returns the names of the new secrets.
func (p *program) importWithSecrets(ctx context.Context, plan control.ImportPlan, dryRun bool) (names []string, err error) {
	store, err := p.describeSecrets(ctx)
	if err != nil {
		return nil, err
	}
	reg, err := registry.LoadOrDefault(p.home.Registry())
	if err != nil {
		return nil, err
	}
	extractor := importer.Extractor{Taken: store.Names}
	for _, server := range reg.Servers {
		extractor.Taken = append(extractor.Taken, server.SecretNames()...) // or it would get another's token
	}
	var changes []registry.Change
	for _, server := range reg.Servers {
		before := len(extractor.Secrets)
		if updated := extractor.Extract(server); len(extractor.Secrets) > before {
			changes = append(changes, registry.Update(server, updated))
		}
	}
	for i := range plan.Servers {
		plan.Servers[i].Server = extractor.Extract(plan.Servers[i].Server)
		changes = append(changes, registry.Add(plan.Servers[i].Server))
	}
	for _, secret := range extractor.Secrets {
		if !dryRun {
			if err = p.applySecret(ctx, secret); err != nil {
				break
			}
		}
		names = append(names, secret.Name)
	}
	if err == nil && !dryRun && len(changes) > 0 {
		if err = p.home.Create(); err == nil {
			_, err = registry.Edit(p.home.Registry(), changes...)
		}
	}
	if err != nil {
		for _, name := range names {
			_ = p.applySecret(ctx, control.Secret{Name: name, Remove: true}) // nothing refers to it
		}
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	return names, nil
}

// secretsNote says what was moved into the store, or offers to move what could be.
func secretsNote(plan control.ImportPlan, moved []string, dryRun bool) string {
	var left importer.Extractor
	for _, imported := range plan.Servers {
		left.Extract(imported.Server)
	}
	switch {
	case len(moved) > 0 && dryRun:
		return "Would move to the secret store: " + english.WordSeries(moved, "and") + "."
	case len(moved) > 0:
		return "Moved to the secret store: " + english.WordSeries(moved, "and") + "."
	case len(left.Secrets) > 0:
		return fmt.Sprintf("%s like a token or a password. To move such values from the registry to the secret store, run this again with --secrets.",
			english.Plural(len(left.Secrets), "value looks", "values look"))
	}
	return ""
}
