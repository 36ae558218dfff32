package registry

import "time"

// Activity says what is recorded of tool calls.
type Activity struct {
	Enabled      bool
	Retention    time.Duration // 0 leaves only MaxCalls
	MaxCalls     int
	StoreContent bool // arguments and results
}

func defaultActivity() Activity {
	return Activity{Enabled: true, Retention: 30 * 24 * time.Hour, MaxCalls: 200_000}
}

func (a *Activity) keys() []key {
	return []key{
		{"enabled", boolField{&a.Enabled}, 0},
		{"retention", durationField{target: &a.Retention}, 0},
		{"max_calls", countField{&a.MaxCalls}, 0},
		{"store_content", boolField{&a.StoreContent}, 0},
	}
}

// SetActivity changes the keys of [activity] that differ from a.
func SetActivity(a Activity) Change {
	return Change{func(d *document) error {
		old, defaults := defaultActivity(), defaultActivity()
		return d.setTopTable("activity", old.keys(), a.keys(), defaults.keys())
	}}
}
