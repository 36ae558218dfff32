package cli

import (
	"context"
	"os"

	"perch/app/control"
	"perch/app/internal/install"
	"perch/app/internal/secrets"
	"perch/registry"
	"perch/supervisor"
)

// installer works in this process, so npm and uv get this shell's settings.
func (p *program) installer() install.Manager {
	store := secrets.Open(p.home.State)
	userHome, _ := os.UserHomeDir() // without one, "~" is an error where it is used
	return install.Manager{
		Home: p.home, Secrets: installSecrets{store, p},
		Supervision: supervisor.Options{
			Version: p.Version, Redact: store.Redact,
			Sources: registry.Sources{Secret: store.Lookup, Home: userHome, Dir: userHome},
		},
		Edit: func(changes ...registry.Change) error {
			_, err := registry.Edit(p.home.Registry(), changes...)
			return err
		},
	}
}

// installSecrets stores as `perch secret set` does.
type installSecrets struct {
	*secrets.Store
	program *program
}

func (s installSecrets) Apply(ctx context.Context, secret control.Secret) error {
	return s.program.applySecret(ctx, secret)
}

func (s installSecrets) Describe(ctx context.Context) (control.Secrets, error) {
	return s.program.describeSecrets(ctx)
}
