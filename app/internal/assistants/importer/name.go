package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	launchers  = []string{"npx", "bunx", "pnpx", "pnpm", "yarn", "dlx", "uvx", "uv", "pipx", "run", "node", "bun", "deno", "python", "python3", "docker", "podman", "java", "cmd"}
	nameFiller = regexp.MustCompile(`^(mcp[-_])?(server[-_])?|([-_]mcp)?([-_]server)?([@:=].*|\.\w+)?$`)
	hostName   = regexp.MustCompile(`://(?:[^/@]*@)?(?:(?:www|mcp|api)\.)*([a-zA-Z][\w-]*)`)
)

// guessName names a server after its host, package or program.
func guessName(url string, words []string) string {
	if host := hostName.FindStringSubmatch(url); host != nil {
		return host[1]
	}
	for i, word := range words {
		isFlagValue := i > 0 && slices.Contains([]string{"-e", "-v", "-p", "--env", "--from", "--with", "--directory", "--name"}, words[i-1])
		if isFlagValue || strings.HasPrefix(word, "-") || slices.Contains(launchers, programName(word)) {
			continue
		}
		for _, part := range slices.Backward(strings.FieldsFunc(word, isSeparator)) {
			name := nameFiller.ReplaceAllString(strings.TrimPrefix(part, "@"), "")
			if !slices.Contains([]string{"", "mcp", "server", "index", "main", "dist", "build", "src"}, name) {
				return name
			}
		}
		break
	}
	return "server"
}

func isSeparator(r rune) bool { return r == '/' || r == '\\' }

// programName is a command without its folder and its Windows extension, on any system.
func programName(command string) string {
	name := strings.ToLower(command[strings.LastIndexFunc(command, isSeparator)+1:])
	return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), name)
}
