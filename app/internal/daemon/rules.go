package daemon

func (d *daemon) setRulesUp() (feature, error) { return feature{}, nil }
