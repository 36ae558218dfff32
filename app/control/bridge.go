package control

import (
	"context"
	"io"
	"net/http"
)

// BridgeProtocol is what a bridge's connection is upgraded to: JSON-RPC, a message a line.
const BridgeProtocol = "perch-lines"

// Bridge describes a `perch stdio` process.
type Bridge struct {
	ID        string `json:"id"` // unique to this connection
	Assistant string `json:"assistant"`
	Server    string `json:"server,omitempty"` // "" for all, merged
	Profile   string `json:"profile,omitempty"`
	Dir       string `json:"dir,omitempty"` // where the assistant started it
}

// OpenBridge returns a connection that speaks MCP as a stdio server does.
func (c *Client) OpenBridge(ctx context.Context, bridge Bridge) (io.ReadWriteCloser, error) {
	header := http.Header{"Connection": {"Upgrade"}, "Upgrade": {BridgeProtocol}}
	body, err := c.open(ctx, http.MethodPost, "/bridge", bridge, header)
	if err != nil {
		return nil, err
	}
	conn, ok := body.(io.ReadWriteCloser)
	if !ok {
		_ = body.Close()
		return nil, ErrNotRunning
	}
	return conn, nil
}
