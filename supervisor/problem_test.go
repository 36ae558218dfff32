package supervisor

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"perch/transport"
)

func TestTroubleshootingHasASectionForEachCodeAndNoOther(t *testing.T) {
	collect := func(pattern string, files ...string) (codes []string) {
		for _, file := range files {
			for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(must(os.ReadFile(file)), -1) {
				codes = append(codes, string(match[1]))
			}
		}
		slices.Sort(codes)
		return slices.Compact(codes)
	}
	sources := slices.DeleteFunc(must(filepath.Glob("*.go")), func(file string) bool { return strings.HasSuffix(file, "_test.go") })
	sources = append(sources, "../app/internal/secrets/secrets.go") // its errors say their own cause
	raised := collect(`(?:Code: +|\.set\(|code[A-Z]\w+ += )"(\w+)"`, sources...)
	documented := collect("(?m)^### `(\\w+)`", "../docs/troubleshooting.md")
	equal(t, "sections", strings.Join(documented, " "), strings.Join(raised, " "))
}

// These errors are made by hand, so that no query or packet leaves the machine.
func TestNetworkErrorsAreToldApart(t *testing.T) {
	server := &Server{supervisor: New(Options{})}
	defer server.supervisor.Close()
	unknown := &net.DNSError{Err: "no such host", Name: "mcp.invalid", IsNotFound: true}
	for code, err := range map[string]error{
		"dns":   &net.OpError{Op: "dial", Err: unknown},
		"proxy": &net.OpError{Op: "proxyconnect", Err: &net.OpError{Op: "dial", Err: unknown}},
	} {
		equal(t, "code", server.diagnose(err, transport.Config{Type: transport.StreamableHTTP}, true).Code, code)
	}
}
