package doctor

import (
	"encoding/base64"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"perch/registry"
)

const (
	hidden = "[hidden]"
	// shortestSecret keeps values such as "1" and "on" from blanking the report.
	shortestSecret = 4
	secretWords    = `(?:token|secret|passw|passphrase|credential|key|auth|cookie)`
)

var (
	secretName     = regexp.MustCompile(`(?i)` + secretWords)
	assignment     = regexp.MustCompile(`(?i)(` + secretWords + `\w*["']?=|` + secretWords + `(?:ord)?["']?: *|\b(?:bearer|basic) +)(?:bearer +|basic +)?["']?[^\s"']+["']?`)
	urlCredentials = regexp.MustCompile(`://[^\s/]*@`)
	urlQuery       = regexp.MustCompile(`(://[^\s?#]*[?#])[^\s"']+`)
	longWord       = regexp.MustCompile(`[\w+=-]{20,}`)
	mixedRun       = regexp.MustCompile(`\d[A-Za-z]+\d|[A-Z]{16}|\d{12}`)
	reference      = regexp.MustCompile(`\$\{env:([^:}]+)`)
)

// secrets are the values that the report must not show, as typed and as expanded.
func (e *exam) secrets() (values []string) {
	for _, variable := range os.Environ() { // children inherit these
		if name, value, _ := strings.Cut(variable, "="); secretName.MatchString(name) && !filepath.IsAbs(value) {
			values = append(values, value)
		}
	}
	if e.registry == nil {
		return values
	}
	sources := e.sources()
	// Whoever read a stored secret has hidden it, so the keychain need not be opened for this.
	sources.Secret = func(string) (string, error) { return "x", nil }
	for _, entry := range e.registry.Servers {
		values = append(values, secretsOf(entry, sources)...)
	}
	return values
}

func secretsOf(entry registry.Server, sources registry.Sources) []string {
	values := secretsIn(entry.Args, entry.Env, entry.Headers, entry.URL)
	for _, text := range slices.Concat(entry.Args, slices.Collect(maps.Values(entry.Env)), slices.Collect(maps.Values(entry.Headers)), []string{entry.URL}) {
		for _, match := range reference.FindAllStringSubmatch(text, -1) {
			value, _ := sources.Env(match[1])
			values = append(values, value)
		}
	}
	if config, err := entry.TransportConfig(sources); err == nil {
		values = append(values, secretsIn(config.Command.Args, config.Command.Env, config.Headers, config.URL)...)
	}
	return values
}

func secretsIn(args []string, env, headers map[string]string, address string) []string {
	values := append(secretsInURL(address), slices.Collect(maps.Values(env))...)
	for _, value := range headers {
		values = append(values, value, value[strings.LastIndex(value, " ")+1:]) // also without its scheme
	}
	previous := ""
	for _, arg := range args {
		values = append(values, secretsInURL(arg)...)
		switch cut := strings.IndexAny(arg, "=:"); {
		case strings.HasPrefix(previous, "-") && secretName.MatchString(previous) && !strings.Contains(previous, "="):
			values = append(values, arg)
		case cut > 0 && (secretName.MatchString(arg[:cut]) || slices.Contains([]string{"-e", "--env", "-H", "--header"}, previous)):
			values = append(values, arg[cut+1:], arg[strings.LastIndex(arg, " ")+1:])
		}
		previous = arg
	}
	return values
}

func secretsInURL(text string) (values []string) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return nil
	}
	if address.User != nil {
		password, _ := address.User.Password()
		name := address.User.Username()
		values = append(values, name, password, base64.StdEncoding.EncodeToString([]byte(name+":"+password)))
	}
	for _, given := range address.Query() {
		values = append(values, given...)
	}
	return append(values, address.RawQuery, address.Fragment)
}

// redactor makes text safe to paste.
type redactor struct {
	home    *regexp.Regexp // nil if it is unknown
	secrets *strings.Replacer
}

func newRedactor(userHome string, secrets []string) redactor {
	var forms []string
	for _, secret := range secrets {
		for line := range strings.Lines(secret) { // a child's output is quoted line by line
			if line = strings.TrimSpace(line); len(line) >= shortestSecret && line != userHome && !strings.Contains(line, "${") {
				escaped := strconv.Quote(line)
				forms = append(forms, line, url.QueryEscape(line), escaped[1:len(escaped)-1])
			}
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) }) // one may begin with another
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, hidden)
	}
	r := redactor{secrets: strings.NewReplacer(pairs...)}
	if userHome = filepath.Clean(userHome); len(userHome) > 1 {
		r.home = regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(userHome), `\\`, `\\+`) + `([^\pL\pN_-]|$)`)
	}
	return r
}

// shorten writes the home folder as ~. That is enough for Perch's own advice.
func (r redactor) shorten(text string) string {
	if r.home == nil {
		return text
	}
	return r.home.ReplaceAllString(text, "~$1")
}

// clean hides the known secrets, and then whatever looks like one.
func (r redactor) clean(text string) string {
	text = r.shorten(r.secrets.Replace(ansi.Strip(text)))
	text = urlCredentials.ReplaceAllString(text, "://"+hidden+"@")
	text = urlQuery.ReplaceAllString(text, "${1}"+hidden)
	text = assignment.ReplaceAllString(text, "${1}"+hidden)
	return longWord.ReplaceAllStringFunc(text, func(word string) string {
		if mixedRun.MatchString(word) {
			return hidden
		}
		return word
	})
}
