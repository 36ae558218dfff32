package install

import (
	"context"
	"path/filepath"

	"fyne.io/fyne/v2/lang"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

type versioned struct{ Name, Version string }

func versionOf(install control.Install) versioned {
	return versioned{install.Server, look.Flow(install.Version, titleCells)}
}

// Update moves an install to the newest version or, if it came from a file, to one that the person picks.
func Update(c screen.Context, now control.Install) {
	if now.NeedsFile {
		c.PickFile(Bundles(), func(path string) { update(c, now, control.UpdateRequest{Bundle: filepath.FromSlash(path)}) })
	} else {
		update(c, now, control.UpdateRequest{})
	}
}

// RollBack returns an install to its previous version.
func RollBack(c screen.Context, now control.Install) {
	update(c, now, control.UpdateRequest{Rollback: true})
}

func update(c screen.Context, now control.Install, request control.UpdateRequest) {
	name := named{now.Server}
	t := task{
		title:     lang.L("Updating {{.Name}}", name),
		failure:   lang.L("{{.Name}} could not be updated", name),
		assurance: lang.L("Nothing has changed: {{.Name}} still runs version {{.Version}}.", versionOf(now)),
		work: func(ctx context.Context, progress func(string)) (control.Install, error) {
			return c.Daemon.Update(ctx, now.Server, request, progress)
		},
		done: func(after control.Install) {
			if after == now {
				c.Shell.Toast(lang.L("{{.Name}} is up to date", name), "", nil)
			} else {
				c.Shell.Toast(lang.L("{{.Name}} now runs version {{.Version}}", versionOf(after)), "", nil)
			}
		},
	}
	if request.Rollback {
		t.title, t.failure = lang.L("Rolling back {{.Name}}", name), lang.L("{{.Name}} could not be rolled back", name)
	}
	t.run(c)
}
