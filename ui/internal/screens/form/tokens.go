package form

import (
	"context"
	"regexp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"
	"github.com/charmbracelet/x/ansi"

	"perch/ui/internal/look"
	"perch/ui/internal/stash"
)

// tokenValue is a scheme, which stays in the file, and a word that is neither short nor a path.
var tokenValue = regexp.MustCompile(`^((?i:Bearer|Basic|Token) +)?([^\s/~]\S{7,})$`)

// token is a value that is better kept in the secret store.
type token struct {
	key, scheme, value string
	box                *entry
}

func (f *form) tokens() (found []token) {
	consider := func(key string, box *entry) {
		parts := tokenValue.FindStringSubmatch(strings.TrimSpace(box.Text))
		if parts != nil && secretName.MatchString(key) && !strings.Contains(box.Text, "${") && !strings.Contains(box.Text, "://") {
			found = append(found, token{key, parts[1], parts[2], box})
		}
	}
	for _, one := range f.fields {
		if one.frame.Hidden {
			continue
		}
		if pairs, ok := one.input.(*pairsInput); ok {
			for _, line := range pairs.lines {
				consider(line.cells[0].Text, line.cells[1])
			}
		} else if one.input == f.clientSecret {
			consider("client_secret", f.clientSecret.entry)
		}
	}
	return found
}

// offerToMove asks where the tokens should go, and then saves.
func (f *form) offerToMove(server string, tokens []token) {
	var keys []string
	for _, one := range tokens {
		keys = append(keys, one.key)
	}
	box := dialog.NewCustomWithoutButtons(lang.L("Keep tokens out of the file?"), look.Lines(
		look.Bold(look.Paragraph(ansi.Truncate(strings.Join(keys, ", "), 100, "…"))),
		look.Paragraph(lang.L("These look like secrets. Perch can put them in its secret store, and write only their names in the servers file.")),
	), f.Window)
	box.SetButtons([]fyne.CanvasObject{
		widget.NewButton(lang.L("Cancel"), box.Hide),
		widget.NewButton(lang.L("Leave in the file"), func() { box.Hide(); f.write() }),
		look.Primary(lang.L("Move and save"), func() { box.Hide(); f.move(server, tokens) }),
	})
	box.Resize(fyne.NewSize(500, 240))
	box.Show()
}

// move replaces each token as soon as it is stored, so that a second try stores none twice.
func (f *form) move(server string, tokens []token) {
	if f.saving = len(tokens) > 0; !f.saving {
		f.write()
		return
	}
	f.saveButton.Disable()
	first, reference := tokens[0], ""
	f.Act(func(ctx context.Context) (err error) {
		reference, err = stash.Put(ctx, f.Daemon, server, first.key, first.value)
		return err
	}, func(err error) {
		f.saveButton.Enable()
		if err != nil {
			f.saved(server, err)
			return
		}
		first.box.set(first.scheme + reference)
		f.move(server, tokens[1:])
	})
}
