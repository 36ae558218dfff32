package tray

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"perch/ui/internal/uitest"
)

func TestAWaitingCallIsAnnouncedUntilItGoes(t *testing.T) {
	d := start(t, uitest.Server(t, "go", `approve = "always"`))
	d.waitSummary(well, "1 server ready")
	ctx, cancel := context.WithCancel(t.Context())
	d.Assistant()(ctx, "go__test_simple_text", nil)
	d.click("1 call waits")
	d.waitSummary(needsAttention, "1 server ready")
	d.Wait("the notification", func() bool { return len(d.desktop.notes) == 1 })
	cancel()
	d.waitSummary(well, "1 server ready")
}

func TestTheMenuBeginsASignIn(t *testing.T) {
	closed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	t.Cleanup(closed.Close)
	d := start(t, "[servers.web]\nurl = '"+closed.URL+"'")
	d.click("web — Needs sign-in", "Sign in")
	d.WaitText("Sign in to web")
}
