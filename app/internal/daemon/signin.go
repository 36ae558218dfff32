package daemon

func (d *daemon) setSignInUp() (feature, error) { return feature{}, nil }
