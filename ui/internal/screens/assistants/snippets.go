package assistants

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/registry"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

const (
	byCommand = `{ "mcpServers": { "perch": {
    "command": %s,
    "args": ["stdio"]
} } }`
	byAddress = `{ "mcpServers": { "perch": {
    "type": "http",
    "url": %s%s
} } }`
	withToken = `,
    "headers": { "Authorization": %s }`
)

// access is what an app needs to reach Perch. The token is empty if none is required.
type access struct{ program, token string }

// Snippets shows what to copy into an app that Perch does not know.
func Snippets(c screen.Context) fyne.CanvasObject {
	column := look.NewColumn()
	screen.Follow(c, func(ctx context.Context) (access, error) {
		found := access{program: program()}
		file, err := c.Daemon.Registry(ctx)
		if err == nil && (file == nil || file.Endpoint.Auth != registry.AuthNone) {
			found.token, err = c.Daemon.Token(ctx)
		}
		return found, err
	}, func(found access, err error) {
		if err != nil {
			column.Set(look.Notice(look.Bad, lang.L("AI apps cannot connect to Perch"), err.Error()))
			return
		}
		command := fmt.Sprintf(byCommand, quote(found.program))
		cards := []fyne.CanvasObject{snippet(c, lang.L("By command"), lang.L("Works in nearly every app, and starts Perch when it is needed."), command, command)}
		if url := c.View().Status.Endpoint; url != "" {
			address := func(token string) string {
				if found.token == "" {
					return fmt.Sprintf(byAddress, quote(url), "")
				}
				return fmt.Sprintf(byAddress, quote(url), fmt.Sprintf(withToken, quote("Bearer "+token)))
			}
			cards = append(cards, snippet(c, lang.L("By address"), lang.L("If Perch requires a token, the copy has it. Keep it private."), address("…"), address(found.token)))
		}
		column.Set(cards...)
	})
	return look.Page(lang.L("Any other app"), c.Link(screen.Place{Page: screen.Assistants}), nil, column.Scroll)
}

// program finds perch's whole path, since an app may have a shorter PATH than a terminal.
func program() string {
	self, _ := os.Executable() // without it, only PATH is searched
	for _, name := range []string{"perch", filepath.Join(filepath.Dir(self), "perch")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return "perch"
}

func snippet(c screen.Context, title, note, shown, copied string) fyne.CanvasObject {
	code := &widget.Label{Text: shown, TextStyle: fyne.TextStyle{Monospace: true}, Wrapping: fyne.TextWrapBreak, SizeName: theme.SizeNameCaptionText}
	button := widget.NewButtonWithIcon(lang.L("Copy"), theme.ContentCopyIcon(), func() {
		fyne.CurrentApp().Clipboard().SetContent(copied)
		c.Shell.Toast(lang.L("Copied. Paste it into the app's MCP settings."), "", nil)
	})
	return look.Card("", look.Border(look.Row(look.Lines(look.Bold(look.Line(title)), look.Note(note)), button), nil, nil, nil, code))
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
