package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"perch/app/control"
	"perch/registry"
	"perch/supervisor"
)

// job is one install or update.
type job struct {
	Manager
	place    *place
	progress func(line string)
	// pending are the new secrets by name. They are stored last, and references to them work until then.
	pending map[string]string
}

func (m Manager) newJob(progress func(string), secrets map[string]string) *job {
	j := &job{Manager: m, progress: progress, pending: map[string]string{}}
	j.expect(secrets)
	j.Supervision.Sources.Env = supervisor.LookupEnv
	j.Supervision.Sources.Secret = func(name string) (string, error) {
		if value, found := j.pending[name]; found {
			return value, nil
		}
		return m.Supervision.Sources.Secret(name)
	}
	return j
}

func (j *job) expect(secrets map[string]string) { maps.Copy(j.pending, secrets) }

func (j *job) redact(text string) string {
	for _, value := range j.pending {
		j.Secrets.Conceal(value)
	}
	return j.Supervision.Redact(text)
}

func (j *job) sayf(format string, args ...any) { j.progress(j.redact(fmt.Sprintf(format, args...))) }

// redacted keeps an error's type unless it has a secret in it.
func (j *job) redacted(err error) error {
	if text := j.redact(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// handshake starts the entry beside the running server, and stops it again.
func (j *job) handshake(ctx context.Context, entry registry.Server, tried release) error {
	j.sayf("Checking that version %s answers", tried.Version)
	entry.Enabled = true
	trials, err := supervisor.Try(ctx, j.Supervision, entry)
	switch {
	case err != nil || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case trials[0].Offer != nil:
		return nil
	}
	cause := "it did not answer"
	if problem := trials[0].Status.Problem; problem != nil {
		cause = problem.Cause
	}
	return fmt.Errorf("version %s failed its handshake, so %s stays as it was: %s\nMend that, or try another version", tried.Version, entry.Name, cause)
}

// switchTo lists a finished release, and then has the registry use it.
func (j *job) switchTo(ctx context.Context, finished release, change registry.Change) error {
	p := j.place
	listed := p.record.with(finished)
	if err := listed.write(p.path(recordFile)); err != nil {
		return err
	}
	if err := j.commit(ctx, change); err != nil {
		return err
	}
	p.record = listed
	return nil
}

// commit stores the new secrets and makes the change, or does neither.
func (j *job) commit(ctx context.Context, change registry.Change) (err error) {
	if err := errors.Join(ctx.Err(), j.Home.Create()); err != nil {
		return err
	}
	var stored []string
	defer func() {
		for _, name := range stored {
			_ = j.Secrets.Apply(context.WithoutCancel(ctx), control.Secret{Name: name, Remove: true}) // nothing refers to it
		}
	}()
	if len(j.pending) > 0 {
		if err := j.checkSecretsAreFree(ctx); err != nil {
			return err
		}
	}
	for name, value := range j.pending {
		if err := j.Secrets.Apply(ctx, control.Secret{Name: name, Value: value}); err != nil {
			return err
		}
		stored = append(stored, name)
	}
	if err = j.Edit(change); err == nil {
		stored = nil
	}
	return err
}

// takenSecrets are those in the store, and those that a server expects there.
func (m Manager) takenSecrets(ctx context.Context) ([]string, error) {
	reg, err := m.registry()
	if err != nil {
		return nil, err
	}
	store, err := m.Secrets.Describe(ctx)
	for _, entry := range reg.Servers {
		store.Names = append(store.Names, entry.SecretNames()...)
	}
	return store.Names, err
}

func (j *job) checkSecretsAreFree(ctx context.Context) error {
	taken, err := j.takenSecrets(ctx)
	for name := range j.pending {
		if slices.Contains(taken, name) {
			return fmt.Errorf("a secret named %s was stored meanwhile: try again, and this one gets another name", name)
		}
	}
	return err
}

// freeSecretNames says what to call each of the secrets so that it replaces none.
func (m Manager) freeSecretNames(ctx context.Context, secrets map[string]string) (map[string]string, error) {
	names := map[string]string{}
	if len(secrets) == 0 {
		return names, nil
	}
	taken, err := m.takenSecrets(ctx)
	for _, wanted := range slices.Sorted(maps.Keys(secrets)) {
		name := wanted
		for n := 2; slices.Contains(taken, name); n++ {
			name = fmt.Sprintf("%s_%d", wanted, n)
		}
		names[wanted], taken = name, append(taken, name)
	}
	return names, err
}

// withSecretsRenamed changes an entry's references, and leaves alone text that only looks like one.
func withSecretsRenamed(entry registry.Server, names map[string]string) registry.Server {
	pairs := []string{"$${", "$${"}
	for old, name := range names {
		pairs = append(pairs, "${secret:"+old+"}", "${secret:"+name+"}")
	}
	rename := strings.NewReplacer(pairs...).Replace
	entry.Command, entry.URL, entry.Args = rename(entry.Command), rename(entry.URL), mapped(entry.Args, rename)
	entry.Env, entry.Headers = maps.Clone(entry.Env), maps.Clone(entry.Headers)
	for _, table := range []map[string]string{entry.Env, entry.Headers} {
		for key, value := range table {
			table[key] = rename(value)
		}
	}
	return entry
}
