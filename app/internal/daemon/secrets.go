package daemon

import (
	"slices"

	"perch/app/control"
	"perch/app/internal/secrets"
	"perch/registry"
)

// secretsFeature is what other features need of the secrets.
type secretsFeature struct {
	vault secrets.Vault
	// conceal makes a value known as secret, and redact hides all such values in a text.
	conceal func(value string)
	redact  func(text string) string

	store *secrets.Store
	// revisions are the store's, as of the last reload. The daemon's reloading guards them.
	revisions map[string]string
}

// openSecrets comes before the log is opened, which hides them.
func openSecrets(dir string) secretsFeature {
	store := secrets.Open(dir)
	return secretsFeature{vault: store.Vault(), conceal: store.Conceal, redact: store.Redact, store: store}
}

func (d *daemon) setSecretsUp() (feature, error) {
	d.supervision.Sources.Secret, d.supervision.Redact = d.secrets.store.Lookup, d.secrets.redact
	return feature{
		routes: map[string]func(*exchange) error{"GET /v1/secrets": d.getSecrets, "POST /v1/secrets": d.postSecret},
		apply:  d.followSecrets,
	}, nil
}

// followSecrets restarts the servers whose secrets have changed since the last reload.
func (d *daemon) followSecrets(*registry.Registry) {
	revisions, err := d.secrets.store.Revisions()
	if err != nil {
		d.log.Error("cannot read the secrets", "error", err)
		return
	}
	changed := func(name string) bool { return revisions[name] != d.secrets.revisions[name] }
	for _, server := range d.supervisor.Servers() {
		if slices.ContainsFunc(server.Settings().SecretNames(), changed) {
			d.log.Info("restarting a server, since one of its secrets changed", "server", server.Name())
			server.Retry()
		}
	}
	d.secrets.revisions = revisions
}

func (d *daemon) getSecrets(x *exchange) error {
	summary, err := d.secrets.store.Describe(x.req.Context())
	if err != nil {
		return err
	}
	return x.send(summary)
}

func (d *daemon) postSecret(x *exchange) error {
	var secret control.Secret
	if err := x.receive(&secret); err != nil {
		return err
	}
	if err := d.secrets.store.Apply(x.req.Context(), secret); err != nil {
		return err
	}
	d.revision.Add(1)
	d.reload()
	return nil
}
