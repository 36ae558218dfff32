package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"perch/app/control"
)

const (
	serverName = "subject"
	// The suite expects this client id, but does not put it in the context. Nobody fetches it.
	clientMetadataURL = "https://conformance-test.local/client-metadata.json"
)

type daemon struct{ *control.Client }

func (s scenario) registry() string {
	client := fmt.Sprintf("client_metadata_url = %q", clientMetadataURL)
	if s.ClientID != "" {
		client = fmt.Sprintf("client_id = %q, client_secret = %q", s.ClientID, s.ClientSecret)
	}
	return fmt.Sprintf(`[endpoint]
listen = "127.0.0.1:0"
auth = "none"

[servers.%s]
url = %q
protocol = %q
oauth = { %s }
`, serverName, s.url, s.revision, client)
}

// withDaemon runs `perch serve` in a scratch home for as long as work takes.
func withDaemon(ctx context.Context, program string, s scenario, work func(daemon) error) error {
	home, err := os.MkdirTemp("", "perch")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	if err := os.WriteFile(filepath.Join(home, "registry.toml"), []byte(s.registry()), 0o600); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, program, "serve")
	cmd.Dir, cmd.Stderr = home, os.Stderr
	cmd.Env = []string{"HOME=" + home, "PERCH_HOME=" + home, "PATH=" + os.Getenv("PATH")}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	err = work(daemon{control.NewClient(filepath.Join(home, "control.json"))})
	stop()
	_ = cmd.Wait() // after a cancellation it always has an error
	if err == nil && !cmd.ProcessState.Success() {
		return fmt.Errorf("the daemon ended with %v", cmd.ProcessState)
	}
	return err
}

// settled waits until the server runs or has a problem, and returns it with the endpoint's URL.
func (d daemon) settled(ctx context.Context) (server control.Server, endpoint string, err error) {
	for {
		status, err := d.Status(ctx)
		if problem := status.RegistryError + status.EndpointError; problem != "" {
			return server, "", fmt.Errorf("the daemon cannot serve: %s", problem)
		}
		if len(status.Servers) == 1 && status.Endpoint != "" {
			server = status.Servers[0]
			if server.State == control.Running || server.State != control.Starting && server.Error != "" {
				return server, status.Endpoint, nil
			}
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return server, "", fmt.Errorf("%w; the last status was %+v (%v)", ctx.Err(), status, err)
		}
	}
}
