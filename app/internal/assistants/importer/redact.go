package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"perch/registry"
)

const hidden = "***"

var (
	onlyReference = regexp.MustCompile(`^(Bearer )?\$\{(env|secret):\w+\}$`)
	secretFlag    = regexp.MustCompile(`(?i)^-.*(key|token|secret|pass|auth|credential|header)[\w-]*$|^-H$`)
	// Passwords in URLs, named values, and long runs of letters and digits.
	secretParts = regexp.MustCompile(`(://)[^/@\s]+@|(=|:-|(?i:bearer |(?:key|token|secret|password)"?: ?))[^&}]+|[A-Za-z0-9_+]{20,}|[0-9a-f-]{36}`)
)

// Redact returns a server that is fit to show: whatever may be a secret is hidden.
func Redact(s registry.Server) registry.Server {
	hideParts := func(text string) string {
		if onlyReference.MatchString(text) {
			return text
		}
		return secretParts.ReplaceAllStringFunc(text, func(part string) string {
			if strings.HasPrefix(part, "://") {
				return "://" + hidden + "@"
			}
			return secretParts.ReplaceAllString(part, "${2}"+hidden)
		})
	}
	args := slices.Clone(s.Args)
	for i, arg := range s.Args {
		if args[i] = hideParts(arg); i > 0 && secretFlag.MatchString(s.Args[i-1]) && !strings.HasPrefix(arg, "-") {
			args[i] = hidden
		}
	}
	s.Command, s.Args, s.URL, s.Env, s.Headers = hideParts(s.Command), args, hideParts(s.URL), maps.Clone(s.Env), maps.Clone(s.Headers)
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			if !onlyReference.MatchString(value) {
				pairs[name] = hidden
			}
		}
	}
	return s
}
