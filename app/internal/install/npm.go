package install

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"perch/app/internal/inputs"
)

// npm installs with npm, and runs a package's script with node.
type npm struct{ *pkg }

func (npm) needs() []string { return []string{"node", "npm"} }

func (n npm) lookUp(dir, wanted string) launch {
	command := n.install(dir, wanted)
	command.Args = slices.Insert(command.Args, 1, "--package-lock-only", "--prefer-online")
	return command
}

func (n npm) install(dir, version string) launch {
	// The flags overrule settings of the person's under which no lock file would be written here.
	fixed := []string{"install", "--prefix", inputs.Literal(dir), "--save", "--package-lock", "--no-global",
		"--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=http"}
	return launch{Command: "npm", Args: slices.Concat(fixed, n.Options, []string{n.spec(version)}, n.With)}
}

// lockedPackage is what npm's lock file says of a package.
type lockedPackage struct {
	Version string            `json:"version"`
	Bin     map[string]string `json:"bin"`
}

func readLocked(dir, name string) (lockedPackage, error) {
	var lock struct {
		Packages map[string]lockedPackage `json:"packages"`
	}
	data, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err == nil {
		err = json.Unmarshal(data, &lock)
	}
	locked := lock.Packages["node_modules/"+name]
	if err == nil && locked.Version == "" {
		err = fmt.Errorf("npm's lock file does not list %s: install npm 7 or later", name)
	}
	return locked, err
}

func (n npm) version(dir string) (string, error) {
	locked, err := readLocked(dir, n.Name)
	return locked.Version, err
}

func (n npm) programs(dir string) string { return filepath.Join(dir, "node_modules", ".bin") }

func (n npm) launch(dir string) (launch, error) {
	var offered []string
	for _, spec := range append([]string{n.Name}, n.With...) {
		owner, err := parseSpec(npmKind, spec)
		if err != nil {
			return launch{}, err
		}
		locked, err := readLocked(dir, owner.Name)
		if err != nil {
			return launch{}, err
		}
		name := n.choose(locked.Bin)
		if file := locked.Bin[name]; filepath.IsLocal(file) {
			return launchBin(filepath.Join(dir, "node_modules", owner.Name, file), filepath.Join(n.programs(dir), name))
		}
		offered = append(offered, slices.Sorted(maps.Keys(locked.Bin))...)
	}
	return launch{}, n.noProgram(offered, "npx -p")
}

// choose is npx's rule: the only program, or else the one named as the package is.
func (n npm) choose(bins map[string]string) string {
	if n.Program != "" {
		return n.Program
	}
	if len(slices.Compact(slices.Sorted(maps.Values(bins)))) == 1 {
		return slices.Min(slices.Collect(maps.Keys(bins)))
	}
	return n.shortName()
}

// launchBin runs a script of Node's with node, and any other program as it is.
func launchBin(path, shim string) (launch, error) {
	file, err := os.Open(path)
	if err != nil {
		return launch{}, fmt.Errorf("the package lacks the program that it declares (%w): try another version", err)
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 512)).ReadString('\n') // a short file has no line end
	interpreter, hasInterpreter := strings.CutPrefix(strings.TrimPrefix(line, "\uFEFF"), "#!")
	words := strings.Fields(interpreter)
	for len(words) > 0 && (filepath.Base(words[0]) == "env" || words[0] == "-S") {
		words = words[1:]
	}
	switch {
	case hasInterpreter && len(words) > 0 && filepath.Base(words[0]) == "node":
		return launch{Command: "node", Args: mapped(append(words[1:], path), inputs.Literal)}, nil
	case !hasInterpreter && slices.Contains([]string{".js", ".mjs", ".cjs"}, filepath.Ext(path)):
		return launch{Command: "node", Args: []string{inputs.Literal(path)}}, nil
	case hasInterpreter && runtime.GOOS == "windows":
		path = shim + ".cmd"
	}
	return launch{Command: inputs.Literal(path)}, nil
}
