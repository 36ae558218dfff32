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

// AdmitBridge returns the function that serves a bridge, or why it cannot be served.
func (g *Gateway) AdmitBridge(bridge control.Bridge) (serve func(io.Reader, net.Conn), err error) {
	access := g.access.Load()
	who := access.byName[bridge.Assistant]
	if who == nil {
		return nil, fmt.Errorf("there is no assistant named %q; `perch connect` makes one", bridge.Assistant)
	}
	r, _, err := g.routeFor(access, who, bridge.Server, bridge.Profile)
	return func(in io.Reader, conn net.Conn) { g.serveBridge(bridge, who, r, in, conn) }, err
}

// serveBridge serves one client that sends and takes a message a line, until either side ends.
func (g *Gateway) serveBridge(bridge control.Bridge, who *assistant, r route, in io.Reader, conn net.Conn) {
	s := g.newSession(who.life, origin{bridge.Assistant, r}, "bridge "+bridge.ID)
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
		g.saw(who)
		messages, _, refusal := parseMessages(line)
		if refusal != nil {
			s.out.respond(refusal)
		}
		for _, m := range messages {
			s.receive(m, s.out)
		}
	}
}
