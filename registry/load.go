package registry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2/unstable"

	"perch/internal/names"
	"perch/transport"
)

const (
	formatVersion = 1
	maxProblems   = 100 // of errors, and of warnings
)

// Load reads and checks the file. [errors.As] finds the first *Problem in its
// error. A missing file is one, which also matches [io/fs.ErrNotExist].
func Load(path string) (*Registry, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// LoadOrDefault is [Load], but takes a missing file for one that sets nothing.
func LoadOrDefault(path string) (*Registry, error) {
	registry, err := Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	return registry, err
}

// Parse is [Load] for a file's content. The path only labels problems.
func Parse(path string, data []byte) (*Registry, error) {
	if isBlank(data) {
		// An editor empties a file before it writes it. That must stop no server.
		return nil, &Problem{Path: path, Line: 1, Message: `the file is empty: for a registry without servers, write "version = 1"`}
	}
	d, err := parseDocument(path, data)
	if err != nil {
		return nil, err
	}
	return d.registry()
}

func isBlank(data []byte) bool {
	return len(bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))) == 0
}

func (d *document) checkVersion() error {
	n := d.find("version")
	if n == nil {
		return nil
	}
	var version int
	message := fmt.Sprintf("version is not a format's number: write version = %d", formatVersion)
	if err := (countField{&version}).read(d, n); err == nil && version == formatVersion {
		return nil
	} else if version > formatVersion {
		message = fmt.Sprintf("the file has version %d, and this Perch reads version %d: update Perch", version, formatVersion)
	}
	return &Problem{Path: d.path, Line: d.line(n), Key: "version", Message: message}
}

func (d *document) registry() (*Registry, error) {
	if err := d.checkVersion(); err != nil {
		return nil, err
	}
	r, registry := reader{document: d}, Default()
	r.warnOfUnknown("", d.root, []string{"version", "endpoint", "servers", "profiles", "activity", "catalog"})
	if n := d.find("endpoint"); n != nil && r.isTable(n, "[endpoint]") {
		r.fill("", n, registry.Endpoint.keys())
	}
	if n := d.find("catalog"); n != nil && r.isTable(n, "[catalog]") {
		r.fill("", n, registry.Catalog.keys())
	}
	if n := d.find("activity"); n != nil && r.isTable(n, "[activity]") {
		r.fill("", n, registry.Activity.keys())
	}
	if n := d.find("servers"); n != nil && r.isTable(n, "[servers.NAME]") {
		registry.Servers = r.servers(n)
	}
	if n := d.find("profiles"); n != nil && r.isTable(n, "[profiles.NAME]") {
		registry.Profiles = r.profiles(n, registry.Servers)
	}
	byLine := func(a, b *Problem) int { return cmp.Compare(a.Line, b.Line) }
	if len(r.problems) > 0 {
		slices.SortStableFunc(r.problems, byLine)
		return nil, join(r.problems)
	}
	slices.SortStableFunc(r.warnings, byLine)
	for _, warning := range r.warnings {
		registry.Warnings = append(registry.Warnings, *warning)
	}
	return registry, nil
}

// reader turns a document's nodes into the model, and collects what is wrong.
type reader struct {
	*document
	problems, warnings []*Problem
}

func (r *reader) note(list *[]*Problem, at *node, p *Problem) {
	if len(*list) < maxProblems {
		p.Path, p.Line = r.path, r.line(at)
		*list = append(*list, p)
	}
}

func (r *reader) isTable(n *node, header string) bool {
	if n.kind != unstable.Table {
		r.note(&r.problems, n, &Problem{Key: n.name, Message: fmt.Sprintf("%.60q must be a table: put its keys under a line %s", n.name, header)})
	}
	return n.kind == unstable.Table
}

func (r *reader) servers(parent *node) []Server {
	var servers []Server
	seen := map[string]*node{}
	for _, n := range parent.children {
		if len(r.problems) == maxProblems {
			break
		}
		if p := nameProblem(n.name); p != nil {
			r.note(&r.problems, n, p)
			continue
		}
		if twin := seen[names.Fold(n.name)]; twin != nil {
			r.note(&r.problems, n, nameTaken(n.name, twin.name))
		}
		seen[names.Fold(n.name)] = n
		if r.isTable(n, "[servers.NAME]") {
			servers = append(servers, r.server(n))
		}
	}
	return servers
}

func nameTaken(name, by string) *Problem {
	message := fmt.Sprintf("there is a server %q already: choose another name", by)
	if name != by {
		message = fmt.Sprintf(`the name %q differs from %q only by case, "-" and "_": choose another`, name, by)
	}
	return &Problem{Server: name, Key: "name", Message: message}
}

func (r *reader) server(n *node) Server {
	s := NewServer(n.name)
	keys := s.keys()
	if !r.fill(s.Name, n, keys) {
		return s
	}
	r.warnOfUnknownOAuth(s.Name, n.child("oauth"))
	for _, p := range s.checkTarget() {
		r.note(&r.problems, blameTarget(n, p), p)
	}
	s = s.resolved()
	for _, k := range keys {
		switch child, isStdio := n.child(k.name), s.Type == transport.Stdio; {
		case child == nil:
		case k.has(stdioOnly) && !isStdio, k.has(networkOnly) && isStdio:
			r.note(&r.warnings, child, keyProblem(s.Name, k.name, fmt.Errorf("a %s server does not use it: remove it", s.Type)))
		case k.has(expanded) && hasForeignReference(k.field.value().toml()):
			r.note(&r.warnings, child, keyProblem(s.Name, k.name, errForeignReference))
		}
	}
	return s
}

var errForeignReference = errors.New(`"${" without "env:" or "secret:" is passed on as it is: write ${env:NAME} for a variable, or "$${" if you mean it`)

// blameTarget finds the line for a missing command or url, and adds the
// likely slip to the message.
func blameTarget(server *node, p *Problem) *node {
	if n := server.child(p.Key); n != nil {
		return n
	}
	for _, n := range server.children {
		if n.child("command") != nil || n.child("url") != nil {
			p.Message += fmt.Sprintf("; a name with a dot needs quotes, like [servers.%s]", quote(server.name+"."+n.name))
			return server
		}
		if meant := nearest(n.name, []string{"command", "url"}); meant != "" && meant != n.name {
			p.Message += fmt.Sprintf("; %.60q is an unknown key: did you mean %q?", n.name, meant)
			return n
		}
	}
	return server
}

// fill reads and checks a table's keys, and reports whether all were good.
func (r *reader) fill(server string, table *node, keys []key) bool {
	good := true
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
		n := table.child(k.name)
		if n == nil {
			continue
		}
		err := k.field.read(r.document, n)
		if err == nil {
			err = k.field.check()
		}
		if part, ok := errors.AsType[partError](err); ok {
			n = part.part
		}
		if err != nil {
			good = false
			r.note(&r.problems, n, keyProblem(server, k.name, err))
		}
	}
	r.warnOfUnknown(server, table, names)
	return good
}

func (r *reader) warnOfUnknown(server string, table *node, known []string) {
	for _, n := range table.children {
		if len(r.warnings) == maxProblems || slices.Contains(known, n.name) {
			continue
		}
		advice := "the keys here are " + strings.Join(known, ", ")
		if meant := nearest(n.name, known); meant != "" {
			advice = fmt.Sprintf("did you mean %q?", meant)
		}
		message := fmt.Sprintf("%sunknown key %.60q is ignored: %s", subject(server), n.name, advice)
		r.note(&r.warnings, n, &Problem{Server: server, Key: n.name, Message: message})
	}
}

// nearest returns the candidate that name is likeliest a slip for, if any.
func nearest(name string, candidates []string) string {
	name = names.Fold(name)
	best, least := "", len(name)+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(name, candidate)
		related := distance <= (len(candidate)+1)/2 || strings.Contains(name, candidate) || len(name) > 3 && strings.Contains(candidate, name)
		if related && distance < least {
			best, least = candidate, distance
		}
	}
	return best
}
