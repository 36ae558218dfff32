package registry

import (
	"errors"
	"fmt"
)

// Problem is a fault in the file or in an entry. An error with several is
// their [errors.Join], first line first.
type Problem struct {
	Path    string // empty if the entry is in no file
	Line    int    // from 1; 0 if no line is to blame
	Server  string // empty outside a server's entry
	Key     string // such as "read_timeout", or "name" for the server's name
	Message string // the cause and the next step
}

// Error returns "path:line: message", without the parts that are unknown.
func (p Problem) Error() string {
	switch {
	case p.Path == "":
		return p.Message
	case p.Line == 0:
		return p.Path + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}

func keyProblem(server, key string, cause error) *Problem {
	return &Problem{Server: server, Key: key, Message: fmt.Sprintf("%s%s: %v", subject(server), key, cause)}
}

// subject begins a message about a server.
func subject(server string) string {
	if server == "" {
		return ""
	}
	return fmt.Sprintf("server %q: ", server)
}

func join(problems []*Problem) error {
	errs := make([]error, len(problems))
	for i, p := range problems {
		errs[i] = p
	}
	return errors.Join(errs...)
}
