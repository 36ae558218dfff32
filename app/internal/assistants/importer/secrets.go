package importer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/registry"
)

var (
	// A name counts by its last word, so that TOKEN_URL and MAX_TOKENS do not.
	secretName = regexp.MustCompile(`(?i)(token|secret|password|passwd|passphrase|credentials?|(api|access|private)key|authorization|cookie|(^|[-_.])(key|pat|pass|auth))$`)
	knownToken = regexp.MustCompile(`^(sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AIza|eyJ)[\w.-]{16,}$`)
	notSecret  = regexp.MustCompile(`(?i)^(~|\.{0,2}/|[a-z]:\\|-|.{0,5}$|(disabled|enabled|bearer|required|optional)$)`)
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	namedValue = regexp.MustCompile(`^([\w.-]+)(=|: *)(.+)$`)
	inURL      = regexp.MustCompile(`(://[^/:@\s]*:)([^/\s]+)(@)|([?&]([\w.-]+)=)([^&#\s]+)`)
	notInName  = regexp.MustCompile(`[^A-Z0-9]+`)
	secretRef  = regexp.MustCompile(`\$\{secret:([^}]+)\}`)
)

// Extractor takes token-like values out of servers.
type Extractor struct {
	// Taken are the names that the store has already.
	Taken []string
	// Secrets must be stored before the servers that refer to them are.
	Secrets []control.Secret
}

// Extract returns the server with a reference in place of each token-like value.
func (x *Extractor) Extract(s registry.Server) registry.Server {
	args := slices.Clone(s.Args)
	for i, arg := range s.Args {
		switch named := namedValue.FindStringSubmatch(arg); {
		case i > 0 && strings.HasPrefix(s.Args[i-1], "-") && !strings.Contains(s.Args[i-1], "=") && secretName.MatchString(s.Args[i-1]):
			args[i] = x.value(s.Name, s.Args[i-1], arg)
		case named != nil && !strings.HasPrefix(named[3], "//"):
			args[i] = named[1] + named[2] + x.value(s.Name, named[1], named[3])
		default:
			args[i] = x.value(s.Name, "", arg)
		}
	}
	s.Args, s.URL, s.Env, s.Headers = args, x.address(s.Name, s.URL), maps.Clone(s.Env), maps.Clone(s.Headers)
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			pairs[key] = x.value(s.Name, key, pairs[key])
		}
	}
	return s
}

func (x *Extractor) value(server, key, text string) string {
	scheme := authScheme.FindString(text)
	switch value := text[len(scheme):]; {
	case knownToken.MatchString(value) && key == "":
		return scheme + x.take(server, "token", value)
	case knownToken.MatchString(value), secretName.MatchString(key) && (!notSecret.MatchString(value) || strings.HasPrefix(value, "-----BEGIN")):
		return scheme + x.take(server, key, value)
	}
	return x.address(server, text)
}

// address takes a URL's password and keys as they are spelled there.
func (x *Extractor) address(server, text string) string {
	if !strings.Contains(text, "://") || strings.Contains(text, "${") {
		return text
	}
	return inURL.ReplaceAllStringFunc(text, func(part string) string {
		m := inURL.FindStringSubmatch(part)
		if m[1] != "" {
			return m[1] + x.take(server, "password", m[2]) + m[3]
		}
		if secretName.MatchString(m[5]) {
			return m[4] + x.take(server, m[5], m[6])
		}
		return part
	})
}

func (x *Extractor) take(server, key, value string) string {
	if strings.Contains(value, "${") || placeholder.MatchString(value) {
		return value
	}
	word := func(text string) string {
		return fmt.Sprintf("%.60s", strings.Trim(notInName.ReplaceAllString(strings.ToUpper(text), "_"), "_"))
	}
	base := word(key)
	if !strings.HasPrefix(base, word(server)) {
		base = word(server) + "_" + base
	}
	name := base
	for n := 2; slices.Contains(x.Taken, name); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	x.Taken, x.Secrets = append(x.Taken, name), append(x.Secrets, control.Secret{Name: name, Value: value})
	return "${secret:" + name + "}"
}

// filledIdentity is the identity that a server had before its values went into the store.
func filledIdentity(places assistants.Places, s registry.Server) string {
	if places.Secret == nil {
		return identity(s)
	}
	fill := func(text string) string {
		return secretRef.ReplaceAllStringFunc(text, func(ref string) string {
			if value, err := places.Secret(secretRef.FindStringSubmatch(ref)[1]); err == nil {
				return value
			}
			return ref
		})
	}
	s.Args, s.URL, s.Env, s.Headers = slices.Clone(s.Args), fill(s.URL), maps.Clone(s.Env), maps.Clone(s.Headers)
	for i, arg := range s.Args {
		s.Args[i] = fill(arg)
	}
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for key, value := range pairs {
			pairs[key] = fill(value)
		}
	}
	return identity(s)
}

// isSame reads the store only for a server that could be the entry.
func (e *entry) isSame(places assistants.Places, s registry.Server) bool {
	return s.Command == e.Command && len(s.Args) == len(e.Args) &&
		(identity(s) == identity(e.Server) || filledIdentity(places, s) == identity(e.Server))
}
