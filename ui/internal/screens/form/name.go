package form

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"

	"perch/app/control"
	"perch/internal/names"
)

var (
	// runners start something else, which is the better name.
	runners = []string{"npx", "bunx", "pnpm", "pnpx", "yarn", "npm", "node", "bun", "deno", "tsx", "uvx", "uv", "pipx",
		"python", "python3", "py", "docker", "podman", "go", "java", "dotnet", "cmd", "env"}
	verbs = []string{"run", "exec", "dlx", "x", "tool", "/c"}
	// valueFlags are runners' options that are followed by something other than the server.
	valueFlags = []string{"-e", "--env", "--env-file", "-v", "--volume", "--mount", "--name", "--network", "-p", "-w", "-u",
		"--directory", "--project", "--python", "--with", "--from", "--registry"}
	// fillers are in so many names that they tell no server from another.
	fillers = []string{"mcp", "server", "modelcontextprotocol", "index", "main", "dist", "build", "src", "bin", "cli"}

	suffixes = regexp.MustCompile(`(?i)(\.(exe|cmd|bat|[mc]?js|ts|py|jar|dll|sh|git)|(@|:|==)[^/]*)$`)
	nonWord  = regexp.MustCompile(`[^\pL\pN]+`)
)

// suggestName names a server after its package, script or host.
func suggestName(l launch) string {
	if l.url != "" {
		return hostName(l.url)
	}
	words := append([]string{l.program}, l.args...)
	for i := 0; i < len(words); i++ {
		word := suffixes.ReplaceAllString(strings.ReplaceAll(words[i], `\`, "/"), "")
		switch {
		case slices.Contains(valueFlags, word):
			i++
		case withScheme.MatchString(words[i]):
			return hostName(words[i])
		case strings.HasPrefix(word, "-"), slices.Contains(verbs, word), slices.Contains(runners, path.Base(word)), word == "mcp-remote":
		default:
			return pathName(word)
		}
	}
	return pathName(l.program)
}

// pathName is the last part of a path that says something.
func pathName(text string) string {
	for _, part := range slices.Backward(strings.Split(strings.ToLower(text), "/")) {
		words := slices.DeleteFunc(nonWord.Split(part, -1), func(word string) bool { return word == "" || slices.Contains(fillers, word) })
		if len(words) > 0 {
			return strings.Join(words, "-")
		}
	}
	return "server"
}

func hostName(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "server"
	}
	host := strings.ToLower(parsed.Hostname())
	if ip, err := netip.ParseAddr(host); ip.IsLoopback() || host == "localhost" {
		return "local"
	} else if err == nil {
		return pathName(host)
	}
	domain, _ := publicsuffix.EffectiveTLDPlusOne(host) // a host of one word has none
	owner, _, _ := strings.Cut(cmp.Or(domain, host), ".")
	return pathName(owner)
}

// freeName numbers a name until no server has one like it.
func freeName(wanted string, servers []control.Server) string {
	name := wanted
	for n := 2; slices.ContainsFunc(servers, func(s control.Server) bool { return names.Alike(s.Name, name) }); n++ {
		name = wanted + "-" + strconv.Itoa(n)
	}
	return name
}
