package registry

import (
	"time"

	"perch/transport"
)

// key ties a key of the file to a field. Reading, checking, writing, comparing
// and the advice on unknown keys all follow from these tables.
type key struct {
	name   string
	field  field
	traits trait
}

type trait int

const (
	launch      trait = 1 << iota // changing it restarts the server
	stdioOnly                     // ignored beside url
	networkOnly                   // ignored beside command
	expanded                      // may hold "~" and references
)

// keys lists a server's keys in the order in which they are written.
func (s *Server) keys() []key {
	return []key{
		{"type", typeField{&s.Type}, launch},
		{"command", textField{&s.Command, checkPath}, launch | expanded},
		{"args", listField{&s.Args, checkValue}, launch | expanded | stdioOnly},
		{"env", tableField{&s.Env, checkEnv}, launch | expanded | stdioOnly},
		{"cwd", textField{&s.Cwd, checkPath}, launch | expanded | stdioOnly},
		{"url", textField{&s.URL, checkTypedURL}, launch | expanded},
		{"headers", tableField{&s.Headers, checkHeaders}, launch | expanded | networkOnly},
		{"oauth", oauthField{&s.OAuth}, launch | expanded | networkOnly},
		{"protocol", oneOf(&s.Protocol, append([]string{Auto}, transport.Revisions()...)...), launch},
		{"enabled", boolField{&s.Enabled}, 0},
		{"connect_timeout", durationField{target: &s.ConnectTimeout}, launch},
		{"read_timeout", durationField{target: &s.ReadTimeout}, launch},
		{"write_timeout", durationField{target: &s.WriteTimeout}, launch},
		{"retry", boolField{&s.Retry}, 0},
		{"max_retries", countField{&s.MaxRetries}, 0},
		{"retry_delay", durationField{target: &s.RetryDelay}, 0},
		{"heartbeat", optionalBoolField{&s.Heartbeat}, 0},
		{"heartbeat_interval", durationField{&s.HeartbeatInterval, time.Millisecond}, 0},
		{"start", oneOf(&s.Start, Always, OnDemand), 0},
		{"idle_timeout", durationField{target: &s.IdleTimeout}, 0},
		{"scope", oneOf(&s.Scope, Shared, PerClient), launch},
		{"watch", listField{&s.Watch, checkWatched}, expanded},
		{"disabled_tools", listField{&s.DisabledTools, checkText}, 0},
		{"approve", oneOf(&s.Approve, ApproveNever, ApproveWrites, ApproveAlways), 0},
		{"on_change", oneOf(&s.OnChange, Notify, Hold, Trust), 0},
	}
}

func (e *Endpoint) keys() []key {
	return []key{
		{"listen", textField{&e.Listen, checkListen}, 0},
		{"auth", oneOf(&e.Auth, AuthToken, AuthNone), 0},
		{"mode", oneOf(&e.Mode, Stateful, Stateless), 0},
	}
}

func (k key) has(t trait) bool { return k.traits&t != 0 }

func (k key) equal(other key) bool { return k.field.value().toml() == other.field.value().toml() }

type typeField struct{ target *transport.Type }

func (f typeField) read(d *document, n *node) error {
	text, err := d.text(n)
	if err == nil {
		*f.target, err = transport.ParseType(text)
	}
	return err
}
func (f typeField) value() value { return scalar(quote(string(*f.target))) }
func (f typeField) check() error {
	if *f.target == "" {
		return nil
	}
	_, err := transport.ParseType(string(*f.target))
	return err
}
