package daemon

import "perch/app/internal/secrets"

// secretsFeature is what other features need of the secrets.
type secretsFeature struct {
	vault secrets.Vault
	// conceal makes a value known as secret, and redact hides all such values in a text.
	conceal func(value string)
	redact  func(text string) string
}

func (d *daemon) setSecretsUp() (feature, error) {
	d.secrets = secretsFeature{conceal: func(string) {}, redact: func(text string) string { return text }}
	return feature{}, nil
}
