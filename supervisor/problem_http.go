package supervisor

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"syscall"
	"time"

	"perch/transport"
)

// noSession matches what the official SDKs say to a request that lacks its session's header.
var noSession = regexp.MustCompile(`(?i)session.?id|during session initialization|not initialized`)

// diagnoseHeaders recognises a server that misses a header which Perch always sends.
func diagnoseHeaders(p *Problem, err error, config transport.Config, starting bool) bool {
	refused, isProtocol := errors.AsType[*protocolError](err)
	status, isStatus := errors.AsType[*transport.StatusError](err)
	missesSession := (isProtocol || isStatus && status.Status == http.StatusBadRequest) && noSession.MatchString(err.Error())
	switch {
	case config.Type != transport.StreamableHTTP:
		return false
	case isProtocol && refused.code == transport.CodeHeaderMismatch:
		p.set(codeHeadersStripped, "A proxy on the way probably drops the Mcp-* headers. Have it pass them, or set protocol = \""+transport.LatestLegacy+"\".")
	case missesSession || starting && errors.Is(err, transport.ErrSessionExpired):
		p.Cause = "it forgot the session right after the handshake: " + p.Cause
		p.set(codeHeadersStripped, "A proxy on the way probably drops the Mcp-Session-Id header. Have it pass that both ways, and keep a session on one instance of the server.")
	default:
		return false
	}
	return true
}

func (s *Server) diagnoseHTTP(p *Problem, err error, config transport.Config, starting bool) {
	status, refused := errors.AsType[*transport.StatusError](err)
	stream, cut := errors.AsType[*transport.StreamError](err)
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case refused:
		s.diagnoseStatus(p, status, config, starting)
	case cut:
		p.set("stream_cut", "Check whether the server or the network went down.")
		if stream.Silence >= time.Second && !errors.Is(stream, io.EOF) {
			p.Cause = fmt.Sprintf("its event stream was cut after %v of silence", stream.Silence.Round(time.Second))
			p.NextStep = "If this repeats after the same time, a proxy cuts idle streams: raise its timeout."
			if config.Type == transport.SSE { // only there does a heartbeat's answer travel on the stream
				p.NextStep += " A heartbeat_interval below that time also keeps the stream busy."
			}
		}
		p.retryAfter = stream.RetryAfter
	case isOp && op.Op == "proxyconnect":
		p.set("proxy", "Check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY.")
	case is[*net.DNSError](err):
		p.set("dns", "Check the host's name in the URL, and your network or VPN.")
	case is[*tls.CertificateVerificationError](err):
		p.set("tls", "If the server has a private certificate authority, add that to the system's trusted ones.")
	case errors.Is(err, http.ErrSchemeMismatch) || is[tls.RecordHeaderError](err) || isOp && op.Op == "remote error":
		p.set("tls", "Check whether the URL should begin with http:// or https://.")
	case isOp && op.Op == "dial":
		p.set("refused", "Check that the server is running, and the host and port in the URL.")
	case starting && config.Type == transport.Stdio:
		p.set("launch_failed", "Check that the command runs in a terminal.")
		p.liftAdvice(syscall.ENOEXEC)
		p.liftAdvice(syscall.ENOENT)
	}
}

func (s *Server) diagnoseStatus(p *Problem, status *transport.StatusError, config transport.Config, starting bool) {
	p.retryAfter = status.RetryAfter
	switch {
	case status.Status == http.StatusUnauthorized:
		p.set(codeUnauthorized, "Sign in with "+s.command("login")+", or give the server a valid token under headers, as Authorization.")
	case status.Status == http.StatusForbidden:
		p.set("forbidden", "Check that your token or account may use this server.")
	case starting && config.Type == transport.SSE && (status.Status == http.StatusMethodNotAllowed || status.Status == http.StatusBadRequest):
		p.set(codeWrongTransport, `This looks like streamable HTTP: remove type = "sse".`)
	case status.Status < http.StatusInternalServerError && status.Status != http.StatusTooManyRequests:
		p.set("http_error", "Check the URL: it should be the server's MCP endpoint, which often ends in /mcp.")
	default:
		p.set("http_error", "The server is in trouble or busy; try again later.")
	}
}
