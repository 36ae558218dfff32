package registry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/transport"
)

// Sources is what values are expanded from.
type Sources struct {
	Env    func(name string) (string, bool)  // nil: the process's environment
	Secret func(name string) (string, error) // nil: there is no secret store
	Home   string                            // what "~" means
	Dir    string                            // base of a relative cwd, and of watch paths when there is no cwd
}

// UnsetError says that a value refers to a variable that is not set.
type UnsetError struct {
	Key  string // such as "args", or "env.TOKEN" for an entry of a table
	Name string // the variable
}

func (e *UnsetError) Error() string {
	return fmt.Sprintf("%s needs the environment variable %s, which is not set: set it, or give a default with ${env:%[2]s:-default}", e.Key, e.Name)
}

// TransportConfig expands the entry's values. Its errors name keys, variables
// and secrets, but never show an expanded value.
func (s Server) TransportConfig(from Sources) (transport.Config, error) {
	if err := s.Validate(); err != nil {
		return transport.Config{}, err
	}
	config := transport.Config{
		Type:              s.resolved().Type,
		ConnectTimeout:    s.ConnectTimeout,
		ReadTimeout:       s.ReadTimeout,
		WriteTimeout:      s.WriteTimeout,
		Retry:             s.Retry,
		MaxRetries:        s.MaxRetries,
		RetryDelay:        s.RetryDelay,
		Heartbeat:         s.Heartbeat,
		HeartbeatInterval: s.HeartbeatInterval,
	}
	e := expander{Sources: from}
	if config.Type == transport.Stdio {
		config.Command.Path = e.expand("command", s.Command, notEmpty)
		for _, arg := range s.Args {
			config.Command.Args = append(config.Command.Args, e.expand("args", arg, nil))
		}
		config.Command.Env = e.table("env", s.Env, nil)
		config.Command.Dir = e.path("cwd", s.Cwd, from.Dir)
	} else {
		config.URL = e.expand("url", s.URL, checkURL)
		config.Headers = e.table("headers", s.Headers, checkHeaderValue)
	}
	if e.err != nil {
		return transport.Config{}, e.err
	}
	return config, nil
}

// WatchPaths expands Watch. A relative path starts at Cwd, or else at from.Dir.
func (s Server) WatchPaths(from Sources) ([]string, error) {
	if len(s.Watch) == 0 {
		return nil, nil
	}
	e := expander{Sources: from}
	base := cmp.Or(e.path("cwd", s.Cwd, from.Dir), from.Dir)
	paths := make([]string, len(s.Watch))
	for i, path := range s.Watch {
		paths[i] = e.path("watch", path, base)
	}
	if e.err != nil {
		return nil, e.err
	}
	return paths, nil
}

// SecretNames lists the secrets that the entry refers to, sorted.
func (s Server) SecretNames() []string {
	var names []string
	for _, text := range slices.Concat([]string{s.Command, s.Cwd, s.URL, s.OAuth.ClientID, s.OAuth.ClientSecret}, s.Args, s.Watch,
		slices.Collect(maps.Values(s.Env)), slices.Collect(maps.Values(s.Headers))) {
		pieces, _ := parseTemplate(text)
		for _, p := range pieces {
			if p.kind == secret {
				names = append(names, p.text)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func notEmpty(text string) error {
	if text == "" {
		return errors.New("it is empty: give its variable or secret a value")
	}
	return nil
}

// expander stops at its first error.
type expander struct {
	Sources
	err error
}

func (e *expander) path(key, text, base string) string {
	if text == "" {
		return ""
	}
	path := e.expand(key, text, notEmpty)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func (e *expander) table(key string, typed map[string]string, check func(string) error) map[string]string {
	table := maps.Clone(typed)
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		table[name] = e.expand(key+"."+name, typed[name], check)
	}
	return table
}

func (e *expander) expand(key, text string, check func(string) error) string {
	if e.err != nil {
		return ""
	}
	text, e.err = e.fill(key, text)
	if e.err == nil && check != nil {
		if err := check(text); err != nil {
			e.err = fmt.Errorf("%s, once expanded: %w", key, err)
		}
	}
	return text
}

// fill makes one pass, so what a variable or secret holds is never expanded.
func (from Sources) fill(key, text string) (string, error) {
	var out strings.Builder
	if text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`) {
		if from.Home == "" {
			return "", fmt.Errorf("%s begins with ~, but the home folder is unknown: write the full path", key)
		}
		out.WriteString(from.Home)
		text = text[1:]
	}
	pieces, err := parseTemplate(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	for _, p := range pieces {
		switch p.kind {
		case variable:
			p.text, err = from.variable(key, p.text)
		case secret:
			p.text, err = from.secret(key, p.text)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(p.text)
	}
	return out.String(), nil
}

func (from Sources) variable(key, reference string) (string, error) {
	lookUp := from.Env
	if lookUp == nil {
		lookUp = os.LookupEnv
	}
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	text, isSet := lookUp(name)
	switch {
	case text == "" && hasFallback:
		return from.fill(key, fallback)
	case !isSet:
		return "", &UnsetError{Key: key, Name: name}
	}
	return text, nil
}

func (from Sources) secret(key, name string) (string, error) {
	if from.Secret == nil {
		return "", fmt.Errorf("%s needs the secret %q, but there is no secret store: use ${env:NAME} instead", key, name)
	}
	text, err := from.Secret(name)
	if err != nil {
		return "", fmt.Errorf("%s needs the secret %q: %w", key, name, err)
	}
	return text, nil
}
