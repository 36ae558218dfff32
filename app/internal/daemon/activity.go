package daemon

func (d *daemon) setActivityUp() (feature, error) { return feature{}, nil }
