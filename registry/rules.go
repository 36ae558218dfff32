package registry

// Approve says which of a server's calls a person must approve first.
type Approve string

// The values of Approve.
const (
	ApproveNever  Approve = "never"
	ApproveWrites Approve = "writes" // any tool that is not marked read-only
	ApproveAlways Approve = "always"
)

// OnChange says what happens when a server's tool appears or its definition changes.
type OnChange string

// The values of OnChange.
const (
	Notify OnChange = "notify"
	Hold   OnChange = "hold" // withhold it until it has been reviewed
	Trust  OnChange = "trust"
)
