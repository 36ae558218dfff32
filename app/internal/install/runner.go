package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/registry"
)

// optionRole says what an option of npx or uvx means for an install.
type optionRole int

const (
	unknown    optionRole = iota
	needless              // it has no value, and no bearing
	passedFlag            // it has no value, and goes to npm or uv
	passedOn              // it goes there with its value
	namesPackage
	namesCompanion
)

func roleOf(kind, option string) optionRole {
	switch kind + " " + option {
	case "npm -y", "npm --yes", "npm -q", "npm --quiet", "npm -s", "npm --silent", "npm --prefer-online", "npm --prefer-offline",
		"pypi -q", "pypi --quiet", "pypi --isolated", "pypi --refresh", "pypi --no-progress":
		return needless
	case "npm --ignore-scripts", "npm --legacy-peer-deps", "pypi --native-tls", "pypi --system-certs", "pypi --no-index", "pypi --no-build":
		return passedFlag
	case "npm --registry", "pypi -p", "pypi --python", "pypi -i", "pypi --index", "pypi --index-url", "pypi --default-index",
		"pypi --extra-index-url", "pypi --index-strategy", "pypi --prerelease":
		return passedOn
	case "npm -p", "npm --package", "pypi --from":
		return namesPackage
	case "pypi -w", "pypi --with":
		return namesCompanion
	}
	return unknown
}

var errNoRunner = errors.New("it is not run by npx or uvx")

// runner finds npx or uvx in an entry, and returns what follows it.
func runner(entry registry.Server) (kind, folder string, args []string) {
	words := append([]string{entry.Command}, entry.Args...)
	program := func() string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(filepath.Base(words[0])), ".cmd"), ".exe")
	}
	if len(words) > 2 && program() == "cmd" && strings.EqualFold(words[1], "/c") {
		words = words[2:]
	}
	folder, _ = filepath.Split(words[0])
	switch {
	case program() == "npx":
		return npmKind, folder, words[1:]
	case program() == "uvx":
		return pypiKind, folder, words[1:]
	case program() == "uv" && len(words) > 3 && words[1] == "tool" && words[2] == "run":
		return pypiKind, folder, words[3:]
	}
	return "", "", nil
}

// parseRunner reads an npx or uvx entry as a package and the server's own arguments.
func parseRunner(entry registry.Server) (p *pkg, rest []string, err error) {
	kind, folder, args := runner(entry)
	if kind == "" {
		return nil, nil, errNoRunner
	}
	var packages, companions, options []string
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		word := args[0]
		if args = args[1:]; word == "--" {
			break
		}
		option, value, hasValue := strings.Cut(word, "=")
		role := roleOf(kind, option)
		if role >= passedOn && !hasValue && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		switch role {
		case unknown:
			return nil, nil, fmt.Errorf("Perch does not know what %.60s means for an install", option) //nolint:staticcheck // a name
		case passedFlag:
			options = append(options, word)
		case passedOn:
			options = append(options, cmp.Or(map[string]string{"-p": "--python", "-i": "--index-url"}[option], option)+"="+value)
		case namesPackage:
			packages = append(packages, value)
		case namesCompanion:
			companions = append(companions, value)
		}
	}
	if len(args) == 0 {
		return nil, nil, errors.New("it names no package to run")
	}

	var program string
	if len(packages) == 0 {
		packages = args[:1]
	} else if program = args[0]; program != folderName(program) {
		return nil, nil, fmt.Errorf("%.60q is not the name of a package's program", program)
	}
	if p, err = parseSpec(kind, packages[0]); err != nil {
		return nil, nil, err
	}
	p.Program, p.With, p.Options, p.ToolFolder = program, slices.Concat(packages[1:], companions), options, folder
	for _, companion := range p.With {
		for _, spec := range companionSpecs(kind, companion) {
			if _, err := parseSpec(kind, spec); err != nil {
				return nil, nil, err
			}
		}
	}
	return p, args[1:], nil
}

// companionSpecs splits uv's "--with a,b". The commas of a range or of extras begin no package.
func companionSpecs(kind, text string) (specs []string) {
	if kind == npmKind {
		return []string{text}
	}
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		if last := len(specs) - 1; last >= 0 && (strings.IndexAny(part, "<>=!~") == 0 || strings.Count(specs[last], "[") > strings.Count(specs[last], "]")) {
			specs[last] += "," + part
		} else {
			specs = append(specs, part)
		}
	}
	return specs
}
