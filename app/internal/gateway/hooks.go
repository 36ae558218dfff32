package gateway

import (
	"encoding/json"
	"time"

	"perch/app/control"
	"perch/transport"
)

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
