package install

import (
	"fmt"
	"regexp"
	"strings"
)

// pkg is a package of npm's or PyPI's, and how to install it.
type pkg struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Extras string `json:"extras,omitempty"` // such as "[cli]"
	// Program is the one to run, if the package's name does not decide.
	Program string   `json:"program,omitempty"`
	With    []string `json:"with,omitempty"`    // more packages
	Options []string `json:"options,omitempty"` // for npm or uv, written as in the registry
	// ToolFolder is where npx or uvx was, if the entry gave its full path.
	ToolFolder string `json:"tool_folder,omitempty"`

	wanted string // a version, a range or a tag; empty is the newest
}

// parsePackage reads npm:NAME[@VERSION] or pypi:NAME[==VERSION].
func parsePackage(text string) (*pkg, error) {
	kind, spec, _ := strings.Cut(text, ":")
	if kind != npmKind && kind != pypiKind {
		return nil, fmt.Errorf("%.80q is not a package: write npm:NAME[@VERSION] or pypi:NAME[==VERSION]", text)
	}
	return parseSpec(kind, spec)
}

// parseSpec takes only what a registry serves: a path, a URL or an option is no name.
func parseSpec(kind, spec string) (*pkg, error) {
	p := &pkg{Kind: kind}
	if kind == npmKind {
		const name = `(?:@[A-Za-z0-9][\w.-]*/\w[\w.-]*|[A-Za-z0-9][\w.-]*)`
		parts := regexp.MustCompile(`^(` + name + `)(?:@([\w^~<>=*][\w.+^~<>=*| -]*))?$`).FindStringSubmatch(spec)
		if parts == nil || regexp.MustCompile(`(?i)\.(tgz|tar|tar\.gz)$`).MatchString(spec) {
			return nil, fmt.Errorf("%.80q is not the name of an npm package: write it like @scope/name or name@1.2.3", spec)
		}
		p.Name, p.wanted = parts[1], parts[2]
	} else {
		parts := regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)(\[[\w., -]+\])? *(?:@(\w[\w.!+-]*)|([<>=!~]=? *[\w.!+*<>=~, -]+))?$`).FindStringSubmatch(spec)
		if parts == nil || regexp.MustCompile(`(?i)\.(whl|zip|tgz|tar\.gz|py)$`).MatchString(parts[1]) {
			return nil, fmt.Errorf("%.80q is not the name of a PyPI package: write it like name or name[extra]==1.2.3", spec)
		}
		p.Name, p.Extras, p.wanted = parts[1], parts[2], parts[3]+parts[4]
		if version := strings.TrimSpace(strings.TrimPrefix(p.wanted, "==")); p.isExact(version) {
			p.wanted = version
		}
	}
	if p.wanted == "latest" {
		p.wanted = ""
	}
	return p, nil
}

// isExact tells a version from a range or a tag.
func (p *pkg) isExact(version string) bool {
	if p.Kind == npmKind {
		return regexp.MustCompile(`^\d+\.\d+\.\d+([-+][\w.+-]+)?$`).MatchString(version)
	}
	return regexp.MustCompile(`^\d[\w.!+-]*$`).MatchString(version)
}

// spec is the package at a version, a range or a tag, as its tool takes it.
func (p *pkg) spec(version string) string {
	switch {
	case p.Kind == npmKind && version == "":
		return p.Name + "@latest"
	case p.Kind == npmKind:
		return p.Name + "@" + version
	case version == "" || strings.ContainsAny(version[:1], "<>=!~"):
		return p.Name + p.Extras + version
	}
	return p.Name + p.Extras + "==" + version
}

// shortName leaves out npm's scope.
func (p *pkg) shortName() string { return p.Name[strings.LastIndex(p.Name, "/")+1:] }
