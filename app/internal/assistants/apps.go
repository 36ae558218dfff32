// Package assistants describes the AI apps that Perch imports from and connects
// to. An app is data: to support another, add an entry to All.
package assistants

import (
	"cmp"
	"slices"
	"time"
)

// App is one assistant and the dialect of its config file.
type App struct {
	ID, Name string
	// Files returns where its user-level config may be, the one that it reads first leading.
	Files func(Places) []string
	// ReadsEveryFile says that which of its files counts cannot be told, so all are written.
	ReadsEveryFile bool
	// Folder, beside those of its files, shows that it is installed. It may be nil.
	Folder func(Places) string
	Format Format
	// Sections are the keys that lead to its servers, the one for a new entry last.
	Sections [][]string

	Stdio, HTTP  Shape // an HTTP shape without a Target means that it takes no URL
	Variables    Syntax
	TimeoutUnit  time.Duration // of its "timeout" key; 0 if it has none
	BareURLIsSSE bool
	// LiteralCommand says that variables are not filled in a command, its arguments or its environment.
	LiteralCommand bool
	// SwitchFile, beside the config, says which servers are turned off. It may be empty.
	SwitchFile string

	ToolCap            int // 0 for none
	IgnoresListChanges bool
}

// Format is the language of a config file.
type Format int

// The formats. Only JSONC may be given comments, but they are kept wherever they are found.
const (
	JSON Format = iota
	JSONC
	TOML
	YAML
)

// Shape is how an app spells an entry.
type Shape struct {
	Fixed []Field // written first
	// Target is the key of the command or the URL.
	Target string
	// Rest is the key of the arguments or the headers. Without it, arguments follow the command in one list.
	Rest string
	Env  string
	// NameKey repeats the entry's name inside it.
	NameKey string
}

// Field is a key with a value, spelled as JSON.
type Field struct{ Key, Value string }

// Syntax is the set of ways in which an app refers to variables.
type Syntax int

const (
	Braced     Syntax = 1 << iota // ${X}, ${X:-default}
	Bare                          // $X
	Prefixed                      // ${env:X}, and the editor's own such as ${userHome}
	Dollarless                    // {env:X}
)

var (
	mcpServers = [][]string{{"mcpServers"}}
	plainStdio = Shape{Target: "command", Rest: "args", Env: "env"}
	typedStdio = Shape{Fixed: ofType("stdio"), Target: "command", Rest: "args", Env: "env"}
	plainHTTP  = Shape{Target: "url", Rest: "headers"}
	typedHTTP  = Shape{Fixed: ofType("http"), Target: "url", Rest: "headers"}
)

func ofType(name string, more ...Field) []Field {
	return append([]Field{{"type", `"` + name + `"`}}, more...)
}

// All lists the apps.
var All = []App{
	{
		ID: "claude-desktop", Name: "Claude Desktop", Sections: mcpServers, Stdio: plainStdio,
		ReadsEveryFile: true, IgnoresListChanges: true,
		Files: func(p Places) []string {
			const file = "claude_desktop_config.json"
			return append(p.packaged("Claude_*", "Claude", file), p.config("Claude", file))
		},
	},
	{
		ID: "claude-code", Name: "Claude Code", Sections: mcpServers, Stdio: typedStdio, HTTP: typedHTTP,
		Variables: Braced, TimeoutUnit: time.Millisecond,
		Files: func(p Places) []string {
			return []string{cmp.Or(p.under("CLAUDE_CONFIG_DIR", ".claude.json"), p.home(".claude.json"))}
		},
		Folder: func(p Places) string { return p.home(".claude") },
	},
	{
		ID: "cursor", Name: "Cursor", Sections: mcpServers, Stdio: plainStdio, HTTP: plainHTTP, Variables: Prefixed,
		Files: func(p Places) []string { return []string{p.home(".cursor", "mcp.json")} },
	},
	{
		ID: "vscode", Name: "VS Code", Format: JSONC, Sections: [][]string{{"servers"}}, Stdio: typedStdio, HTTP: typedHTTP,
		Variables: Prefixed, ToolCap: 128,
		Files: func(p Places) []string {
			return []string{p.config("Code", "User", "mcp.json"), p.config("Code - Insiders", "User", "mcp.json")}
		},
	},
	{
		ID: "windsurf", Name: "Windsurf (Devin)", Sections: mcpServers, Stdio: plainStdio, HTTP: plainHTTP,
		Variables: Prefixed, ToolCap: 100, ReadsEveryFile: true,
		Files: func(p Places) []string {
			return []string{p.dotConfig("devin", "mcp_config.json"), p.home(".codeium", "windsurf", "mcp_config.json")}
		},
	},
	{
		ID: "zed", Name: "Zed", Format: JSONC, Sections: [][]string{{"context_servers"}}, Stdio: plainStdio, HTTP: plainHTTP,
		TimeoutUnit: time.Second,
		Files: func(p Places) []string {
			if p.OS == "windows" {
				return []string{p.config("Zed", "settings.json")}
			}
			return []string{p.dotConfig("zed", "settings.json")}
		},
	},
	{
		ID: "codex", Name: "Codex", Format: TOML, Sections: [][]string{{"mcp_servers"}}, Stdio: plainStdio,
		HTTP: Shape{Target: "url", Rest: "http_headers"}, IgnoresListChanges: true,
		Files: func(p Places) []string {
			return []string{cmp.Or(p.under("CODEX_HOME", "config.toml"), p.home(".codex", "config.toml"))}
		},
	},
	{
		ID: "gemini", Name: "Gemini CLI", Sections: mcpServers, Stdio: plainStdio, HTTP: typedHTTP,
		Variables: Braced | Bare, TimeoutUnit: time.Millisecond, ToolCap: 512, SwitchFile: "mcp-server-enablement.json",
		Files: func(p Places) []string {
			return []string{cmp.Or(p.under("GEMINI_CLI_HOME", ".gemini", "settings.json"), p.home(".gemini", "settings.json"))}
		},
	},
	{
		ID: "opencode", Name: "opencode", Format: JSONC, Sections: [][]string{{"mcp", "servers"}, {"mcp"}},
		Stdio:     Shape{Fixed: ofType("local"), Target: "command", Env: "environment"},
		HTTP:      Shape{Fixed: ofType("remote", Field{"oauth", "false"}), Target: "url", Rest: "headers"},
		Variables: Dollarless, TimeoutUnit: time.Millisecond,
		Files: func(p Places) []string {
			folder := cmp.Or(p.under("XDG_CONFIG_HOME", "opencode"), p.home(".config", "opencode"))
			return []string{join(folder, "opencode.jsonc"), join(folder, "opencode.json")}
		},
	},
	{
		ID: "cline", Name: "Cline", Sections: mcpServers, Stdio: plainStdio,
		HTTP:      Shape{Fixed: ofType("streamableHttp"), Target: "url", Rest: "headers"},
		Variables: Prefixed, TimeoutUnit: time.Second, BareURLIsSSE: true,
		Files: func(p Places) []string {
			const file = "cline_mcp_settings.json"
			return []string{
				cmp.Or(p.under("CLINE_MCP_SETTINGS_PATH"), p.under("CLINE_DATA_DIR", "settings", file),
					p.under("CLINE_DIR", "data", "settings", file), p.home(".cline", "data", "settings", file)),
				p.config("Code", "User", "globalStorage", "saoudrizwan.claude-dev", "settings", file),
			}
		},
	},
	{
		ID: "lmstudio", Name: "LM Studio", Sections: mcpServers, Stdio: plainStdio, HTTP: plainHTTP,
		Files: func(p Places) []string {
			if folder := p.pointer(".lmstudio-home-pointer"); folder != "" {
				return []string{join(folder, "mcp.json")}
			}
			if older := p.home(".cache", "lm-studio"); exists(older) {
				return []string{join(older, "mcp.json")}
			}
			return []string{p.home(".lmstudio", "mcp.json")}
		},
	},
	{
		ID: "goose", Name: "Goose", Format: YAML, Sections: [][]string{{"extensions"}},
		Stdio:     Shape{Fixed: ofType("stdio", gooseFields...), Target: "cmd", Rest: "args", Env: "envs", NameKey: "name"},
		HTTP:      Shape{Fixed: ofType("streamable_http", gooseFields...), Target: "uri", Rest: "headers", NameKey: "name"},
		Variables: Braced | Bare, TimeoutUnit: time.Second, LiteralCommand: true,
		Files: func(p Places) []string {
			if p.OS == "windows" {
				return []string{p.config("Block", "goose", "config", "config.yaml")}
			}
			return []string{p.dotConfig("goose", "config.yaml")}
		},
	},
}

var gooseFields = []Field{{"enabled", "true"}, {"description", `"Perch"`}, {"timeout", "300"}}

// Named returns the app with this id. "devin" is Windsurf's newer name.
func Named(id string) (App, bool) {
	i := slices.IndexFunc(All, func(app App) bool { return app.ID == id || id == "devin" && app.ID == "windsurf" })
	if i < 0 {
		return App{}, false
	}
	return All[i], true
}
