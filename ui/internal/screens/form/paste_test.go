package form

import (
	"strings"
	"testing"
)

func TestAPastedConfigFillsTheForm(t *testing.T) {
	for kind, text := range map[string]string{
		"fence":    "```json\n{\"mcpServers\": {\"memo\": {\"command\": \"no-such-memo\", \"args\": [\"a b\"],}}}\n```",
		"fragment": `"memo": {"command": "no-such-memo", "args": ["a b"]}`,
		"toml":     "[mcp_servers.memo]\ncommand = \"no-such-memo\"\nargs = [\"a b\"]",
		"claude":   `$ claude mcp add memo -- no-such-memo "a b"`,
	} {
		t.Run(kind, func(t *testing.T) {
			p := begin(t, Add)
			p.paste(text)
			p.WaitText("Filled in from what you pasted")
			equal(t, p.Shell.Unsaved(), true)
			p.Tap("Save")
			saved := p.arrives("memo")
			equal(t, append([]string{saved.Command}, saved.Args...), []string{"no-such-memo", "a b"})
		})
	}
}

func TestABadPasteIsExplainedAndSeveralServersAreOffered(t *testing.T) {
	p := begin(t, Add)
	p.paste(`{"mcpServers": {"a": {"command": "C:\tools\new\server.exe"}}}`)
	p.WaitText("backslash")
	p.Capture("paste-bad")
	p.paste(`{"mcpServers": {"a": {"command": "no-such-a"}, "b": {"command": "no-such-b", "args": ["${workspaceFolder}"]}}}`)
	p.WaitText("You pasted 2 servers")
	p.Capture("paste-several")
	equal(t, strings.Contains(p.Read(), "no-such-a"), false)
	p.Tap("Import all")
	p.Wait("the list", func() bool { return len(p.Shell.Places) > 0 })
	equal(t, []bool{p.entry("a").Enabled, p.entry("b").Enabled}, []bool{true, false})
}

func TestCommandsAndAddressesAreNotConfigs(t *testing.T) {
	for _, text := range []string{`npx -y x --config '{"a": 1}'`, "[::1]:80/mcp", `"C:\a b\x.exe" run`, "A=b run", "claude mcp serve"} {
		if isConfig(text) {
			t.Errorf("%q is taken for a config", text)
		}
	}
}
