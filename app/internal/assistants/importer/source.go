package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"perch/app/internal/assistants"
)

const maxSize = 64 << 20 // Claude Code keeps its history in the same file

// source is one file, or one pasted text.
type source struct {
	label    string
	app      assistants.App
	root     *node
	switches *node // the content of app.SwitchFile
}

// anyApp is the dialect of text that does not show which app it is for.
var anyApp = assistants.App{
	Sections:  [][]string{{"mcpServers"}},
	Variables: assistants.Braced | assistants.Prefixed | assistants.Dollarless,
}

var (
	targetKeys = []string{"command", "cmd", "url", "serverUrl", "httpUrl", "uri"}

	codeFence  = regexp.MustCompile("(?ms)^[ \t]*(?:```|~~~)[^\n]*\n(.*?)(?:^[ \t]*(?:```|~~~)[^\n]*$|\\z)")
	jsonStart  = regexp.MustCompile(`^(?:\s|//.*|/\*(?s:.*?)\*/)*(\{|["“][^"\n]*["”]\s*:)`)
	tomlServer = regexp.MustCompile(`(?m)^\s*(\[\s*["']?mcp_servers|mcp_servers\s*[.=])`)
	yamlServer = regexp.MustCompile(`(?m)^\s*["']?(extensions|mcpServers)["']?\s*:`)
)

// ReadText reads what is to be imported, up to the limit on its size.
func ReadText(from io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if len(data) > maxSize {
		return "", errors.New("it is over 64 MiB: copy its servers into a file of their own")
	}
	return string(data), err
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadText(file)
}

func appSource(app assistants.App, path string) (source, error) {
	s := source{label: app.Name, app: app}
	text, err := readFile(path)
	if err == nil {
		s.root, err = parse(app.Format, text)
	}
	if err == nil && app.SwitchFile != "" {
		path = filepath.Join(filepath.Dir(path), app.SwitchFile)
		if text, err = readFile(path); err == nil {
			s.switches, err = parse(assistants.JSON, text)
		} else if errors.Is(err, os.ErrNotExist) {
			err = nil
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return s, err
}

// fileSources knows a file by its name or its folder, or else by its content.
func fileSources(places assistants.Places, path string) ([]source, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	for _, app := range assistants.All {
		for _, usual := range app.Files(places) {
			name := filepath.Base(usual)
			common := slices.Contains([]string{"mcp.json", "settings.json", "config.toml", "config.yaml"}, name)
			if name == filepath.Base(path) && (!common || filepath.Base(filepath.Dir(usual)) == filepath.Base(filepath.Dir(path))) {
				s, err := appSource(app, path)
				return []source{s}, err
			}
		}
	}
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	isConfig := slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
	sources, err := textSources(filepath.Base(path), text, !isConfig)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return sources, err
}

var errNoServers = errors.New("there is no server in it: give a server's JSON, TOML or YAML, its command line, or its URL")

// textSources reads each code fence in text, or all of it if there is none.
func textSources(label, text string, mayBeCommand bool) (sources []source, err error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	blocks := codeFence.FindAllStringSubmatch(text, -1)
	if blocks == nil {
		blocks = [][]string{{text, text}}
	}
	for _, block := range blocks {
		root, err := parseText(block[1], mayBeCommand)
		if err != nil {
			return nil, err
		}
		sources = append(sources, recognise(label, root))
	}
	return sources, nil
}

func parseText(text string, mayBeCommand bool) (*node, error) {
	start := jsonStart.FindStringSubmatch(text)
	switch {
	case start != nil && start[1] == "{":
		return parse(assistants.JSONC, strings.TrimRight(text, ", \t\n"))
	case start != nil:
		return parse(assistants.JSONC, "{"+text+"\n}")
	case tomlServer.MatchString(text):
		return parse(assistants.TOML, text)
	case yamlServer.MatchString(text):
		return parse(assistants.YAML, text)
	case mayBeCommand:
		return parseLine(text)
	}
	return nil, errNoServers
}

// recognise tells the dialect from the keys that only one app uses.
func recognise(label string, root *node) source {
	root = cmp.Or(root.at("settings", "mcp"), root)
	if root.at("mcp", "inputs") != nil || lacksOpencodeTypes(root.at("mcp", "servers")) {
		root = root.at("mcp") // VS Code's settings.json
	}
	s := source{label: label, app: anyApp, root: root}
	uses := func(keys ...string) bool {
		return slices.ContainsFunc(root.at("mcpServers").all(), func(entry *node) bool { return entry.hasAny(keys...) })
	}
	switch {
	case uses("httpUrl", "excludeTools", "includeTools", "trust") || root.at("mcp").hasAny("excluded", "allowed"):
		s.app, _ = assistants.Named("gemini")
	case uses("transportType"):
		s.app, _ = assistants.Named("cline")
	case root.hasAny("numStartups", "hasCompletedOnboarding"):
		s.app, _ = assistants.Named("claude-code")
	case root.hasAny("mcpServers"):
	case slices.ContainsFunc(targetKeys, func(key string) bool { return root.at(key) != nil && !root.at(key).hasAny(targetKeys...) }):
		s.root = tableOf("", tableOf("mcpServers", root)) // one entry, without its name
	default:
		for _, app := range assistants.All {
			if slices.ContainsFunc(app.Sections, func(keys []string) bool { return root.at(keys...) != nil }) {
				s.app = app
				return s
			}
		}
		if slices.ContainsFunc(root.children, func(n *node) bool { return n.hasAny(targetKeys...) || n.hasAny("transport") }) {
			s.root = tableOf("", tableOf("mcpServers", root.children...))
		}
	}
	return s
}

// lacksOpencodeTypes reports whether servers has entries, but none with the type that opencode requires.
func lacksOpencodeTypes(servers *node) bool {
	return len(servers.all()) > 0 && !slices.ContainsFunc(servers.all(), func(entry *node) bool {
		return entry.at("type").is("local") || entry.at("type").is("remote")
	})
}

// entries returns the user-level servers, in the file's order.
func (s source) entries() (entries []*node) {
	var sections []*node
	for _, keys := range s.app.Sections {
		for _, section := range s.root.at(keys[:len(keys)-1]...).all() {
			if section.name == keys[len(keys)-1] && !section.hasScalarTarget() {
				sections = append(sections, section)
			}
		}
	}
	for _, section := range sections {
		for _, entry := range section.children {
			if !slices.Contains(sections, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// hasScalarTarget tells a server that is named "servers" from a section.
func (n *node) hasScalarTarget() bool {
	return slices.ContainsFunc(targetKeys, func(key string) bool { return n.at(key) != nil && n.at(key).kind != table })
}

// turnsOff reports whether something outside the entry disables it.
func (s source) turnsOff(name string) bool {
	allowed := s.root.at("mcp", "allowed")
	return s.root.at("mcp", "excluded").lists(name) || len(allowed.all()) > 0 && allowed.kind == list && !allowed.lists(name) ||
		cmp.Or(s.switches.at(name, "enabled"), s.switches.at(strings.ToLower(name), "enabled")).is("false")
}
