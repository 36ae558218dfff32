package install

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"perch/app/control"
	"perch/app/internal/bundle"
	"perch/app/internal/catalog"
	"perch/app/internal/inputs"
	"perch/app/internal/programs"
)

// downloadLife is how long a bundle is kept for a form that may still be open.
const downloadLife = 24 * time.Hour

type openBundle struct {
	*bundle.Bundle
	download string // the file, if it is ours to remove
}

func openBundleFile(path string) (*openBundle, error) {
	b, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	return &openBundle{Bundle: b}, nil
}

func (m Manager) downloads() string { return filepath.Join(m.Home.Cache, "bundles") }

// download gets a catalog's bundle once, however often its form is planned. Only the bundle knows its inputs.
func (m Manager) download(ctx context.Context, recipe *catalog.Recipe) (*openBundle, error) {
	path := filepath.Join(m.downloads(), fmt.Sprintf("%x.mcpb", sha256.Sum256([]byte(recipe.BundleURL+"\n"+recipe.BundleSHA256))))
	if _, err := os.Stat(path); err != nil {
		if err := bundle.Download(ctx, recipe.BundleURL, recipe.BundleSHA256, path); err != nil {
			return nil, err
		}
	}
	b, err := bundle.Open(path)
	if err != nil {
		_ = os.Remove(path)
		return nil, err
	}
	return &openBundle{b, path}, nil
}

func (m Manager) sweepDownloads() {
	files, _ := os.ReadDir(m.downloads()) // it is only a cache
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > downloadLife {
			_ = os.RemoveAll(filepath.Join(m.downloads(), file.Name()))
		}
	}
}

// unpack installs a bundle with the answers. stored names, by their values, the secrets that need no storing.
func (j *job) unpack(ctx context.Context, b *openBundle, server string, answers control.Values, stored map[string]string) (release, error) {
	unpacked, err := j.place.newRelease(b.Version)
	if err != nil {
		return unpacked, err
	}
	dir := j.place.path(unpacked.Folder)
	filled := b.Fill(server, dir, answers)
	if err := joined(filled.Problems); err != nil {
		return unpacked, err
	}
	names, err := j.freeSecretNames(ctx, filled.Secrets)
	if err != nil {
		return unpacked, err
	}
	nameOf := map[string]string{}
	for wanted, value := range filled.Secrets {
		if name, found := stored[value]; found {
			names[wanted] = name
		} else {
			j.expect(map[string]string{names[wanted]: value})
		}
		nameOf[value] = names[wanted]
	}
	entry := withSecretsRenamed(filled.Server, names)
	unpacked.Launch = launch{entry.Command, entry.Args, entry.Env, entry.Cwd}
	unpacked.remember(b.Inputs(), answers, func(key, answer string) string {
		if name, isReference := strings.CutPrefix(answer, "${secret:"); isReference && nameOf[answer] == "" {
			return strings.TrimSuffix(name, "}")
		}
		return cmp.Or(nameOf[answer], names[inputs.SecretName(server, key)]) // a path is stored expanded
	})

	j.sayf("Unpacking %s %s", b.Name, b.Version)
	if err = b.Unpack(ctx, dir); err == nil && b.download != "" {
		_ = b.Close()
		_ = os.Remove(b.download) // or else it is swept
	}
	return unpacked, err
}

// remember keeps the answers for the next version: of a secret one, only where it is stored.
func (r *release) remember(declared []control.Input, answers control.Values, storedAs func(key, answer string) string) {
	r.Answers, r.Secrets = control.Values{}, control.Values{}
	for _, input := range declared {
		given, answered := answers[input.Key]
		if answered && !input.Secret {
			r.Answers[input.Key] = given
			continue
		}
		for _, answer := range given {
			if name := storedAs(input.Key, answer); name != "" {
				r.Secrets[input.Key] = append(r.Secrets[input.Key], name)
			}
		}
	}
}

func (j *job) nextBundle(ctx context.Context, server string, current release, request control.UpdateRequest) (release, error) {
	b, err := j.newerBundle(ctx, server, current, request)
	if b == nil || err != nil {
		return current, err
	}
	defer b.Close()
	if name := j.place.record.Bundle.Name; b.Name != name {
		return current, fmt.Errorf("that bundle is %s, and %s runs %s: install it as a server of its own", b.Name, server, name)
	}
	if b.Version == current.Version && len(request.Values) == 0 {
		return current, nil
	}
	answers, stored := control.Values{}, map[string]string{}
	for _, input := range b.Inputs() {
		if _, anew := request.Values[input.Key]; anew {
			continue
		}
		if given, answered := current.Answers[input.Key]; answered {
			answers[input.Key] = given
		}
		for _, name := range current.Secrets[input.Key] {
			if !input.Secret {
				break // or the secret would end up in the registry
			}
			value, err := j.Supervision.Sources.Secret(name)
			if err != nil {
				return current, fmt.Errorf("%s needs the secret %s (%w): store it with `perch secret set %[2]s`", server, name, err)
			}
			answers[input.Key], stored[value] = append(answers[input.Key], value), name
		}
	}
	maps.Copy(answers, request.Values)
	return j.unpack(ctx, b, server, answers, stored)
}

// newerBundle is the file that was given, or the catalog's. It is nil if the catalog has nothing newer.
func (j *job) newerBundle(ctx context.Context, server string, current release, request control.UpdateRequest) (*openBundle, error) {
	source := j.place.record.Bundle
	switch {
	case request.Version != "":
		return nil, errors.New("a bundle's version is that of its file: give the file, or roll back")
	case request.Bundle != "":
		return openBundleFile(request.Bundle)
	case source.Entry == "":
		return nil, fmt.Errorf("%w, so give the newer one: %s", ErrNeedsFile, commandLine("perch", "update", server, "FILE.mcpb"))
	}
	reg, err := j.registry()
	if err != nil {
		return nil, err
	}
	recipe, err := j.recipe(ctx, reg, source.Entry, source.Way)
	switch {
	case err != nil:
		return nil, err
	case recipe.Kind != bundleKind:
		return nil, fmt.Errorf("the catalog's %s is no longer a bundle: install it anew", source.Entry)
	case len(request.Values) == 0 && (recipe.Version == current.Version || programs.Older(recipe.Version, current.Version)):
		return nil, nil
	}
	j.sayf("Downloading %s", recipe.BundleURL)
	return j.download(ctx, recipe)
}
