package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"perch/app/control"
	"perch/transport"
)

// CheckBridge reports why a bridge cannot be served.
func (g *Gateway) CheckBridge(bridge control.Bridge) error {
	if g.access.Load().assistants.Named(bridge.Assistant) == nil {
		return fmt.Errorf("there is no assistant named %q", bridge.Assistant)
	}
	if bridge.Server != "" && g.supervisor.Server(bridge.Server) == nil {
		return fmt.Errorf("there is no server named %q; `perch status` lists them", bridge.Server)
	}
	return nil
}

// ServeBridge serves one client that sends and takes a message a line, until either side ends.
func (g *Gateway) ServeBridge(bridge control.Bridge, in io.Reader, conn net.Conn) {
	s := g.newSession(g.life, origin{bridge.Assistant, route{bridge.Server}}, "bridge "+bridge.ID)
	s.dir = bridge.Dir
	defer s.close()
	go func() {
		defer conn.Close()
		defer s.end()
		out := bufio.NewWriter(conn)
		s.out.drain(s.life, 0, func(batch []entry) error {
			_ = conn.SetWriteDeadline(time.Now().Add(stallLimit))
			for _, e := range batch {
				_, _ = e.message.WriteTo(out) // Flush reports it
			}
			return out.Flush()
		})
	}()

	lines := transport.NewLineReader(in)
	for {
		s.out.awaitRoom(s.life)
		line, err := lines.Next()
		if bad, ok := errors.AsType[*transport.BadMessageError](err); ok {
			s.out.respond(bad.Reply())
		} else if err != nil {
			return
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		messages, _, refusal := parseMessages(line)
		if refusal != nil {
			s.out.respond(refusal)
		}
		for _, m := range messages {
			s.receive(m, s.out)
		}
	}
}
