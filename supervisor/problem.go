package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"perch/registry"
	"perch/supervisor/internal/process"
	"perch/transport"
)

// Problem is a failure as a person needs to hear of it. docs/troubleshooting.md has a section for each code.
type Problem struct {
	Code     string
	Cause    string // may have several lines
	NextStep string

	lasting    bool // quick retries cannot help
	retryAfter time.Duration
}

func (p *Problem) Error() string { return p.Cause + "\n" + p.NextStep }

const (
	codeTimeout         = "timeout"
	codeUnauthorized    = "unauthorized"
	codeKeychainLocked  = "keychain_locked"
	codeNotMCP          = "not_mcp"
	codeWrongTransport  = "wrong_transport"
	codeHeadersStripped = "headers_stripped"
)

// noiseError is what a child printed in place of MCP.
type noiseError struct{ line string }

func (e *noiseError) Error() string {
	return fmt.Sprintf("it printed %.200q, which is not MCP", e.line)
}

var plainName = regexp.MustCompile(`^[\pL\pN_.-]+$`)

// command spells a command of Perch's about this server, ready to paste.
func (s *Server) command(verb string) string {
	name := s.name
	if !plainName.MatchString(name) {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return "`perch " + verb + " " + name + "`"
}

// again says how to make another attempt.
func (s *Server) again() string {
	if s.supervisor.isTrial {
		return "try again"
	}
	return "run " + s.command("restart")
}

// diagnose names the cause of an error that a server met while starting, or later.
func (s *Server) diagnose(err error, config transport.Config, starting bool) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	problem := &Problem{Code: "connection_lost", Cause: err.Error(), NextStep: "If it happens again, read " + s.command("logs") + "."}
	if !diagnoseItself(problem, err) && !s.diagnoseSettings(problem, err) && !s.diagnoseProcess(problem, err, starting) &&
		!diagnoseHeaders(problem, err, config, starting) && !s.diagnoseProtocol(problem, err) {
		s.diagnoseHTTP(problem, err, config, starting)
	}
	problem.Cause = s.supervisor.options.Redact(problem.Cause)
	return problem
}

// selfDiagnosing is an error from one of the options' hooks that knows its own cause.
type selfDiagnosing interface {
	error
	Problem() (code, nextStep string, lasting bool)
}

func diagnoseItself(p *Problem, err error) bool {
	known, ok := errors.AsType[selfDiagnosing](err)
	if ok {
		p.Code, p.NextStep, p.lasting = known.Problem()
	}
	return ok
}

func (p *Problem) set(code, nextStep string) { p.Code, p.NextStep = code, nextStep }

// liftAdvice makes the end of a launcher's "what (reason): advice" the next step, so that none is given twice.
func (p *Problem) liftAdvice(reason error) {
	mark := "(" + reason.Error() + ")"
	if what, advice, _ := strings.Cut(p.Cause, mark+": "); advice != "" {
		p.Cause, p.NextStep = what+mark, strings.ToUpper(advice[:1])+advice[1:]+"."
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (s *Server) diagnoseSettings(p *Problem, err error) bool {
	if unset, ok := errors.AsType[*registry.UnsetError](err); ok {
		p.Cause = fmt.Sprintf("%s needs the environment variable %s, which is not set", unset.Key, unset.Name)
		p.set("missing_variable", fmt.Sprintf("Set %s in your shell's profile and %s, or write a default: ${env:%[1]s:-value}.", unset.Name, s.again()))
	} else if missing, ok := errors.AsType[*process.NotFoundError](err); ok {
		p.Cause = fmt.Sprintf("the command %q was not found; Perch looked in:\n  %s", missing.Command,
			cmp.Or(strings.Join(missing.Searched, "\n  "), "no folder, since PATH is empty"))
		p.set("command_not_found", installAdvice(missing.Command)+" Then "+s.again()+".")
	} else if folder, ok := errors.AsType[*process.DirError](err); ok {
		p.Cause = fmt.Sprintf("cannot use the working folder %s: %v", folder.Dir, folder.Err)
		p.set("bad_folder", "Create the folder, or correct cwd.")
	} else if errors.Is(err, fs.ErrPermission) && !is[*net.OpError](err) {
		p.set("not_executable", "Make the file executable, or name its interpreter as the command.")
		p.liftAdvice(fs.ErrPermission)
	} else if is[*registry.Problem](err) {
		p.set("bad_setting", "Correct it in the registry.")
	} else {
		return false
	}
	p.lasting = true
	return true
}

func installAdvice(command string) string {
	switch strings.TrimSuffix(filepath.Base(command), filepath.Ext(command)) {
	case "npx", "node", "npm":
		return "Install Node.js from https://nodejs.org."
	case "uvx", "uv":
		return "Install uv from https://docs.astral.sh/uv/."
	case "docker":
		return "Install Docker from https://docs.docker.com/get-docker/."
	}
	if strings.Contains(command, " ") && !filepath.IsAbs(command) {
		return "Put only the program in command, and the rest in args."
	}
	return "Install it, or give its full path as the command."
}

func (s *Server) diagnoseProcess(p *Problem, err error, starting bool) bool {
	exit, ok := errors.AsType[*transport.ExitError](err)
	if !ok {
		return false
	}
	if p.set("crashed", "Read "+s.command("logs")+" for what led to it."); starting {
		p.set("exited_at_start", "Check its arguments and environment; "+s.command("logs")+" has all that it printed.")
	}
	p.Cause = exit.Error()
	for _, line := range exit.Output {
		p.Cause += fmt.Sprintf("\n  %.300s", s.supervisor.options.Redact(line))
	}
	return true
}

func (s *Server) diagnoseProtocol(p *Problem, err error) bool {
	timeout, timedOut := errors.AsType[*transport.TimeoutError](err)
	switch {
	case errors.Is(err, errLoop):
		p.set("loop", "Remove it with "+s.command("remove")+": Perch's endpoint belongs in your assistants, not in Perch.")
		p.lasting = true
	case is[*noiseError](err):
		noise, _ := errors.AsType[*noiseError](err)
		p.Cause = (&noiseError{s.supervisor.options.Redact(noise.line)}).Error() // before it is cut
		p.set(codeNotMCP, "Check that the command starts an MCP server on stdio; some need an argument for that.")
	case timedOut && timeout.Key == "read_timeout":
		p.set(codeTimeout, "If it only needs longer, raise read_timeout. The call may have taken effect.")
	case timedOut:
		p.set(codeTimeout, fmt.Sprintf("If it is only slow, raise %s; otherwise read %s.", timeout.Key, s.command("logs")))
	case is[*heartbeatError](err):
		p.set("no_heartbeat", "Check the network and the server.")
	case errors.Is(err, errBadList):
		p.set("bad_list", "Report it to the server's author. Its last good list stays in use.")
	case is[*protocolError](err):
		p.set("protocol", "Set protocol to a revision that the server speaks, or update the server.")
	case errors.Is(err, transport.ErrTooLarge):
		p.set("too_large", "Ask for less at a time.")
	case errors.Is(err, transport.ErrSpeaksSSE):
		p.set(codeWrongTransport, `Set type = "sse" for this server.`)
		p.lasting = true
	case errors.Is(err, transport.ErrNotMCP):
		p.set(codeNotMCP, "Check the URL: it should be the server's MCP endpoint, which often ends in /mcp.")
	case is[*transport.BadMessageError](err):
		p.set(codeNotMCP, "Report it to the server's author; "+s.command("logs")+" shows the message.")
	case errors.Is(err, transport.ErrSessionExpired):
		p.set("session_lost", "If this repeats, a proxy may drop the Mcp-Session-Id header, or send requests to different instances of the server.")
	default:
		return false
	}
	return true
}
