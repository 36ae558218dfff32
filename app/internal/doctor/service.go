package doctor

import (
	"context"

	"perch/app/internal/service"
)

func (e *exam) checkService(ctx context.Context) []Finding {
	s, installed := service.Find(e.home)
	if !installed {
		return []Finding{{Level: Note, Detail: "not installed"}}
	}
	switch status := s.Status(ctx); {
	case status.Running:
		return []Finding{{Level: OK, Detail: "running under " + status.Manager}}
	case status.ManagerError != "":
		return []Finding{{Level: Warning, Detail: "installed, but " + status.ManagerError}}
	case status.PID != 0:
		return []Finding{{Level: Warning, Detail: "installed, but the daemon runs without it", NextStep: "`perch service start` takes over."}}
	}
	return []Finding{{Level: Note, Detail: "installed, and stopped", NextStep: "`perch service start` starts it."}}
}
