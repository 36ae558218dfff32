package control

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// LogLine is one line of a server's log.
type LogLine struct {
	Time time.Time `json:"time"`
	// Source is "perch" for what the daemon did; otherwise "stderr", "stdout",
	// or "server" for a log message sent over MCP.
	Source string `json:"source"`
	Text   string `json:"text"`
}

// Logs reports a server's last lines, oldest first and in batches. With
// follow it goes on until the context ends or the daemon goes away.
func (c *Client) Logs(ctx context.Context, server string, last int, follow bool, batch func([]LogLine)) error {
	path := serverPath("/logs", server) + "&last=" + strconv.Itoa(last) + "&follow=" + strconv.FormatBool(follow)
	return stream(ctx, c, http.MethodGet, path, nil, batch)
}
