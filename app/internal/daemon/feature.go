package daemon

import (
	"perch/app/control"
	"perch/registry"
)

// feature is a part of the daemon that has state of its own. Setting it up adds
// its hooks to the options of the supervisor and the gateway, before either
// exists. Any of its members may be nil.
type feature struct {
	routes map[string]func(*exchange) error
	// apply follows every reload, just before the gateway does.
	apply    func(*registry.Registry)
	describe func(*control.Status)
	// close runs once no call is left.
	close func()
}

func (d *daemon) setFeaturesUp() error {
	for _, setUp := range []func() (feature, error){d.setSecretsUp, d.setSignInUp, d.setRulesUp, d.setActivityUp, d.setInstallsUp, d.setCatalogUp} {
		f, err := setUp()
		if err != nil {
			return err
		}
		d.features = append(d.features, f)
	}
	return nil
}
