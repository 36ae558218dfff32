package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/app/control"
	"perch/tests/internal/rig"
)

func TestAnEditAddsOneServerAndRemovesAnotherWhileTheRestKeepTheirPids(t *testing.T) {
	t.Parallel()
	everything, conformance, files, memory := rig.Everything(t), rig.Conformance(t), rig.Filesystem(t), rig.Memory(t)
	perch := rig.Start(t, everything.Entry("everything"), files.Entry("files"), conformance.Entry("go"))
	kept := perch.WaitRunning("everything", "go")
	removed := perch.WaitRunning("files")["files"]
	client := perch.Connect("/mcp", rig.Legacy)
	requireEqual(t, serversIn(client.ToolNames()), "everything", "files", "go")

	perch.Write(memory.Entry("memory"), everything.Entry("everything"), conformance.Entry("go", "# a new comment"))
	perch.WaitRunning("memory")
	perch.WaitRemoved("files")
	rig.WaitGone(t, removed)

	perch.RequireUndisturbed(kept)
	requireEqual(t, serversIn(client.ToolNames()), "everything", "go", "memory")
	client.CallSample("memory__", memory)
	client.CallSample("everything__", everything)
}

func TestEveryWayOfSavingIsNoticed(t *testing.T) {
	t.Parallel()
	inPlace := func(t testing.TB, path, text string) { rig.Check(t, os.WriteFile(path, []byte(text), 0o600)) }
	deleteFirst := func(t testing.TB, path, text string) {
		rig.Check(t, os.Remove(path))
		inPlace(t, path, text)
	}
	notepad := func(t testing.TB, path, text string) {
		inPlace(t, path, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
	}
	for way, save := range map[string]func(t testing.TB, path, text string){
		"in place": inPlace, "by rename": rig.Replace, "deleted and created": deleteFirst, "with BOM and CRLF": notepad,
	} {
		for _, linked := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, symlinked=%t", way, linked), func(t *testing.T) {
				t.Parallel()
				peer, dotfiles := rig.Conformance(t), t.TempDir()
				entries := []string{peer.Entry("first")}
				perch := rig.New(t, entries...)
				path := perch.Registry()
				if linked {
					path = filepath.Join(dotfiles, "perch.toml")
					rig.Check(t, os.Rename(perch.Registry(), path))
					rig.Check(t, os.Symlink(path, perch.Registry()))
				}
				perch.Serve()
				kept := perch.WaitRunning("first")

				// Twice, because a watch can be lost with the file that it was on.
				for _, name := range []string{"second", "third"} {
					entries = append(entries, peer.Entry(name))
					save(t, path, perch.Text(entries...))
					perch.WaitRunning(name)
				}
				perch.RequireUndisturbed(kept)
			})
		}
	}
}

func TestOnlyAServerWhoseLaunchSettingsChangedRestarts(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, peer.Entry("same"), peer.Entry("edited"))
	kept := perch.WaitRunning("same")
	before := perch.WaitRunning("edited")["edited"]

	perch.Write(peer.Entry("same"), peer.Entry("edited", `env = { LEVEL = 3 }`))
	perch.WaitServer("edited", "to restart", func(s control.Server) bool {
		return s.State == control.Running && s.PID != before
	})
	if rig.Alive(before) {
		t.Error("the old process runs beside the new one")
	}
	perch.RequireUndisturbed(kept)
}

func TestABadFileStopsNothingAndIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, peer.Entry("go"))
	kept := perch.WaitRunning("go")
	client := perch.Connect("/mcp", rig.Legacy)

	perch.Write("[servers.new]", `command = "unfinished`)
	problem := perch.Wait("a registry error", hasRegistryError).RegistryError
	place := regexp.MustCompile(`registry\.toml(:|,? line )4\b`)
	check := perch.Try("check")
	for source, text := range map[string]string{
		"the daemon": problem, "perch check": check.Output(), "perch status": perch.Try("status").Output(),
	} {
		if !place.MatchString(text) {
			t.Errorf("%s does not point to line 4 of the file:\n%s", source, text)
		}
	}
	if check.Code != 1 {
		t.Errorf("perch check ended with status %d", check.Code)
	}
	perch.RequireUndisturbed(kept)
	client.CallSample("go__", peer)

	perch.Write(peer.Entry("go"))
	perch.Wait("the error to clear", func(s control.Status) bool { return !hasRegistryError(s) })
	perch.RequireUndisturbed(kept)
}

func TestAMissingFileStopsNothing(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, peer.Entry("go"))
	kept := perch.WaitRunning("go")

	rig.Check(t, os.Remove(perch.Registry()))
	_, err := perch.Control.Reload(rig.Context(t))
	rig.Check(t, err)
	perch.RequireUndisturbed(kept)

	perch.Write(peer.Entry("go"), peer.Entry("new"))
	perch.WaitRunning("new")
	perch.RequireUndisturbed(kept)
}

func TestANewerFileIsRefusedAndLeftUntouched(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.Conformance(t).Entry("go"))
	kept := perch.WaitRunning("go")

	newer := "version = 99\n" + perch.Read()
	rig.Replace(t, perch.Registry(), newer)
	rig.RequireText(t, perch.Wait("a registry error", hasRegistryError).RegistryError, "99")
	if result := perch.Try("disable", "go"); result.Code != 1 || perch.Read() != newer {
		t.Errorf("perch disable gave %+v and left:\n%s", result, perch.Read())
	}
	perch.RequireUndisturbed(kept)
}

func TestAnUnknownKeyIsAWarningThatNamesTheRightOne(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.Conformance(t).Entry("go", "read_timout = 5"))
	perch.WaitRunning("go")
	rig.RequireText(t, strings.Join(perch.Status().Warnings, "\n"), "read_timout", "read_timeout")
}

func TestEndpointChangesTakeEffect(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, peer.Entry("go"))
	kept := perch.WaitRunning("go")

	old := perch.Listen
	perch.Listen = rig.FreeAddress(t)
	perch.Write(peer.Entry("go"))
	perch.Wait("the new address", func(s control.Status) bool { return s.Endpoint == perch.URL("/mcp") })
	perch.Connect("/mcp", rig.Legacy).CallSample("go__", peer)
	rig.Eventually(t, func() error {
		if rig.Listening(old) {
			return fmt.Errorf("%s is still open", old)
		}
		return nil
	})

	perch.Write(rig.NoAuth, `mode = "stateless"`, peer.Entry("go"))
	rig.Eventually(t, func() error {
		reply := rig.Post(t, perch.URL("/mcp"), rig.Initialize)
		if reply.Status != http.StatusOK || reply.Header.Get("Mcp-Session-Id") != "" {
			return fmt.Errorf("want no token asked for and no session given, got %+v", reply)
		}
		return nil
	})
	perch.RequireUndisturbed(kept)
}

func TestClientsAreToldWhenAnEditChangesTheLists(t *testing.T) {
	t.Parallel()
	for _, era := range rig.Eras {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			peer := rig.Conformance(t)
			perch := rig.Start(t, peer.Entry("first"))
			perch.WaitRunning("first")
			tools, prompts, resources := make(signal, 1), make(signal, 1), make(signal, 1)
			client := rig.Connect(t, perch.Transport("/mcp"), era, &mcp.ClientOptions{
				ToolListChangedHandler:     func(context.Context, *mcp.ToolListChangedRequest) { tools.raise() },
				PromptListChangedHandler:   func(context.Context, *mcp.PromptListChangedRequest) { prompts.raise() },
				ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) { resources.raise() },
			})
			// Like an assistant, the client lists again only when it is told to.
			follow := func(want string) {
				t.Helper()
				for strings.Join(serversIn(client.ToolNames()), " ") != want {
					rig.Receive(t, tools, "the tools to become those of "+want)
				}
			}
			follow("first")

			perch.Write(peer.Entry("first"), peer.Entry("second"))
			rig.Receive(t, tools, "a change of tools")
			rig.Receive(t, prompts, "a change of prompts")
			rig.Receive(t, resources, "a change of resources")
			follow("first second")

			perch.Write(peer.Entry("second"))
			rig.Receive(t, tools, "a change of tools")
			follow("second")
		})
	}
}

type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func hasRegistryError(s control.Status) bool { return s.RegistryError != "" }
