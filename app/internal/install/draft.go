package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"perch/app/control"
	"perch/app/internal/catalog"
	"perch/app/internal/inputs"
	"perch/registry"
)

// draft is a request that has been understood, and of which nothing has run.
type draft struct {
	plan control.InstallPlan
	// entry is the server as it would be without a managed install.
	entry   registry.Server
	secrets map[string]string

	pkg      *pkg
	rest     []string // the package's own arguments
	converts bool
	bundle   *openBundle
}

func (d *draft) close() {
	if d.bundle != nil {
		_ = d.bundle.Close()
	}
}

func (d *draft) obstacle() error {
	if d.plan.MissingRuntime != "" {
		return errors.New(d.plan.MissingRuntime)
	}
	return joined(d.plan.Problems)
}

func joined(problems []registry.Problem) error {
	var all []error
	for i := range problems {
		all = append(all, &problems[i])
	}
	return errors.Join(all...)
}

// Plan says what Install would ask for and do.
func (m Manager) Plan(ctx context.Context, request control.InstallRequest) (control.InstallPlan, error) {
	d, err := m.draft(ctx, request)
	if err != nil {
		return control.InstallPlan{}, err
	}
	d.close()
	return d.plan, nil
}

func (m Manager) draft(ctx context.Context, request control.InstallRequest) (*draft, error) {
	sources := slices.DeleteFunc([]string{request.Entry, request.Package, request.Bundle, request.Convert}, func(s string) bool { return s == "" })
	if len(sources) != 1 {
		return nil, errors.New("name one thing to install: a catalog entry, a package, a bundle or a server")
	}
	reg, err := m.registry()
	if err != nil {
		return nil, err
	}
	d := &draft{plan: control.InstallPlan{Inputs: []control.Input{}, Steps: []string{}, Settings: []string{}, Problems: []registry.Problem{}}}
	switch {
	case request.Entry != "":
		err = m.draftEntry(ctx, d, reg, request)
	case request.Bundle != "":
		if d.bundle, err = openBundleFile(request.Bundle); err == nil {
			err = m.draftBundle(ctx, d, reg, request)
		}
	case request.Package != "":
		err = d.draftPackage(reg, request)
	default:
		err = m.draftConversion(d, request)
	}
	if err != nil {
		d.close()
		return nil, err
	}
	d.checkValues(request.Values)
	m.describeDraft(ctx, d)
	return d, nil
}

func (d *draft) draftPackage(reg *registry.Registry, request control.InstallRequest) (err error) {
	if d.pkg, err = parsePackage(request.Package); err != nil {
		return err
	}
	d.name(reg, request.Name, inputs.ServerName(d.pkg.shortName(), d.pkg.Name))
	d.entry, d.rest = registry.NewServer(d.plan.Name), request.Args
	d.entry.Env = request.Env
	return nil
}

func (m Manager) draftConversion(d *draft, request control.InstallRequest) (err error) {
	if d.entry, err = m.entry(request.Convert); err != nil {
		return err
	}
	switch d.pkg, d.rest, err = parseRunner(d.entry); {
	case errors.Is(err, errNoRunner) && len(m.usedBy(d.entry)) > 0:
		return fmt.Errorf("%s is installed already: `%s` gets a newer version", d.entry.Name, commandLine("perch", "update", d.entry.Name))
	case err != nil:
		return fmt.Errorf("%s stays as it is, since %w", d.entry.Name, err)
	case cmp.Or(request.Name, d.entry.Name) != d.entry.Name || len(request.Args)+len(request.Env) > 0:
		return fmt.Errorf("%s keeps its name, arguments and variables: edit the server to change them", d.entry.Name)
	}
	d.plan.Name, d.converts = d.entry.Name, true
	return nil
}

func (m Manager) recipe(ctx context.Context, reg *registry.Registry, entry, way string) (*catalog.Recipe, error) {
	return catalog.New(reg.Catalog.URL, m.Home.Catalog()).Recipe(ctx, entry, way)
}

func (m Manager) draftEntry(ctx context.Context, d *draft, reg *registry.Registry, request control.InstallRequest) error {
	recipe, err := m.recipe(ctx, reg, request.Entry, request.Way)
	if err != nil {
		return err
	}
	d.plan.Deprecated = recipe.Deprecated
	if recipe.Kind == bundleKind {
		if d.bundle, err = m.download(ctx, recipe); err != nil {
			return err
		}
		d.plan.Steps = append(d.plan.Steps, fmt.Sprintf("Download %s, with the SHA-256 %s", recipe.BundleURL, recipe.BundleSHA256))
		return m.draftBundle(ctx, d, reg, request)
	}
	d.plan.Title, d.plan.Description, d.plan.Version = recipe.Title, recipe.Description, recipe.Version
	d.plan.Inputs = append(d.plan.Inputs, recipe.Inputs()...)
	d.name(reg, request.Name, recipe.Name)
	if err := m.take(ctx, d, recipe.Fill(d.plan.Name, request.Values), request); err != nil {
		return err
	}
	if recipe.Kind == npmKind || recipe.Kind == pypiKind {
		if d.pkg, d.rest, err = parseRunner(d.entry); err != nil {
			d.plan.Steps = append(d.plan.Steps, fmt.Sprintf("Nothing is installed, since %v. %s gets this version at each start", err, d.entry.Command))
		}
	}
	return nil
}

func (m Manager) draftBundle(ctx context.Context, d *draft, reg *registry.Registry, request control.InstallRequest) error {
	b := d.bundle
	d.plan.Title, d.plan.Description, d.plan.Version = b.Title, b.Description, b.Version
	for _, runtime := range []string{"node", "python"} {
		if versions := b.Runtimes[runtime]; versions != "" {
			d.plan.Description += fmt.Sprintf(" (needs %s %.40s)", runtime, versions)
		}
	}
	d.plan.Inputs = append(d.plan.Inputs, b.Inputs()...)
	d.name(reg, request.Name, b.Name)
	dir := m.freePlace(d.plan.Name).path(folderFor(b.Version))
	d.plan.Steps = append(d.plan.Steps, "Unpack the bundle in "+dir)
	err := m.take(ctx, d, b.Fill(d.plan.Name, dir, request.Values), request)
	d.secrets = nil // unpacking fills the bundle in again, for the folder that it gets
	return err
}

// take makes a filled form the draft's entry.
func (m Manager) take(ctx context.Context, d *draft, filled inputs.Filled, request control.InstallRequest) error {
	if filled.Server.URL != "" && len(request.Args)+len(request.Env) > 0 {
		return errors.New("this server is reached at a URL, so it takes no arguments and no variables")
	}
	names, err := m.freeSecretNames(ctx, filled.Secrets)
	d.entry, d.secrets = withSecretsRenamed(filled.Server, names), map[string]string{}
	for name, value := range filled.Secrets {
		d.secrets[names[name]] = value
	}
	d.entry.Args, d.entry.Env = append(d.entry.Args, request.Args...), merged(d.entry.Env, request.Env)
	d.addProblems(filled.Problems...)
	return err
}
