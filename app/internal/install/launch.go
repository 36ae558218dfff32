package install

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"perch/registry"
)

// launch is the part of an entry that a release decides, written as in the registry.
type launch struct {
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
}

func (l launch) words() []string { return append([]string{l.Command}, l.Args...) }

// applyTo makes an entry run the release, with more arguments. The entry's own variables win.
func (l launch) applyTo(entry registry.Server, rest []string) registry.Server {
	entry.Command, entry.Args = l.Command, slices.Concat(l.Args, rest)
	entry.Env, entry.Cwd = merged(l.Env, entry.Env), cmp.Or(entry.Cwd, l.Cwd)
	return entry
}

func merged(under, over map[string]string) map[string]string {
	if len(under) == 0 {
		return over
	}
	all := maps.Clone(under)
	maps.Copy(all, over)
	return all
}

// move takes an entry from one release to another. What the person has changed or added stays.
func move(entry registry.Server, id string, from, to release) registry.Server {
	old, now := from.Launch, to.Launch
	relocate := func(text string) string { return relocated(text, id, from.Folder, to.Folder) }

	words := append([]string{entry.Command}, entry.Args...)
	if declared := old.words(); len(words) >= len(declared) && slices.Equal(words[:len(declared)], declared) {
		words = slices.Concat(now.words(), mapped(words[len(declared):], relocate))
	} else {
		entryPoint := func(l launch) string {
			return firstOf(l.words(), func(word string) bool { return len(mentions(word)) > 0 })
		}
		words = mapped(words, func(word string) string {
			if word != "" && word == entryPoint(old) {
				word = cmp.Or(entryPoint(now), word)
			}
			return relocate(word)
		})
	}
	entry.Command, entry.Args = words[0], words[1:]

	own := map[string]string{}
	for name, value := range entry.Env {
		if declared, found := old.Env[name]; !found || declared != value {
			own[name] = relocate(value)
		}
	}
	entry.Env = merged(now.Env, own)
	if entry.Cwd == old.Cwd {
		entry.Cwd = now.Cwd
	}
	entry.Cwd = relocate(entry.Cwd)
	return entry
}

// relocated changes the paths in a text that lead into one folder of an install.
func relocated(text, id, from, to string) string {
	for _, separator := range []string{"/", string(filepath.Separator)} {
		place := "installs" + separator + id + separator
		parts := strings.Split(text, place)
		for i, part := range parts[1:] {
			if rest := strings.TrimLeftFunc(part, isNameCharacter); part[:len(part)-len(rest)] == from {
				parts[i+1] = to + rest
			}
		}
		text = strings.Join(parts, place)
	}
	return text
}

func mapped(texts []string, change func(string) string) (changed []string) {
	for _, text := range texts {
		changed = append(changed, change(text))
	}
	return changed
}

func firstOf(texts []string, matches func(string) bool) string {
	if i := slices.IndexFunc(texts, matches); i >= 0 {
		return texts[i]
	}
	return ""
}
