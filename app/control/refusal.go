package control

import (
	"encoding/json"

	"perch/registry"
)

// Refusal is the daemon's reason for not doing something.
type Refusal struct {
	Message string `json:"message"`
	Code    string `json:"code,omitempty"` // where a caller can do something about it
	// Changed says that the entry in the file is no longer the one that an Edit began from.
	Changed bool `json:"changed,omitempty"`
	// Problems name the keys that are at fault, where there are such.
	Problems []registry.Problem `json:"problems,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }

func parseRefusal(body []byte) *Refusal {
	refusal := &Refusal{}
	if json.Unmarshal(body, refusal) != nil {
		refusal.Message = "this daemon does not know that request; it may be of an older version, so restart it"
	}
	return refusal
}
