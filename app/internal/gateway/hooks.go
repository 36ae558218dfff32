package gateway

import (
	"encoding/json"
	"time"

	"perch/app/control"
	"perch/supervisor"
	"perch/transport"
)

// Question is a call that a person must approve.
type Question struct {
	Assistant, Tool string
	Server          *supervisor.Server
	// Definition is nil for a tool that its server does not list.
	Definition, Arguments json.RawMessage
	// Waiting is to be called when the wait begins, and now and then until it ends.
	Waiting func()
}

// Finished describes a tool call that is over. Its JSON must not be changed.
type Finished struct {
	Assistant, Server, Tool string
	Began                   time.Time
	Duration                time.Duration
	Arguments               json.RawMessage
	// Response is nil for a call that was cancelled.
	Response *transport.Message
	Outcome  control.CallOutcome
}
