package signin

import (
	"context"
	"errors"
	"maps"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"

	"perch/app/control"
	"perch/registry"
	"perch/ui/internal/look"
	"perch/ui/internal/stash"
)

// credentials are a client that was registered by hand, or else a token.
type credentials struct{ clientID, clientSecret, token string }

func (f *flow) askForClient() {
	id, secret, token := look.NewEntry(""), look.NewEntry(lang.L("Only if you were given one")), look.NewEntry("")
	secret.Password, token.Password = true, true
	last := look.NewField(lang.L("Or a token"), "", token)
	save := look.Primary(lang.L("Continue"), nil)
	save.OnTapped = func() {
		given := credentials{strings.TrimSpace(id.Text), strings.TrimSpace(secret.Text), strings.TrimSpace(token.Text)}
		if (given.clientID == "") == (given.token == "") {
			last.SetError(lang.L("Enter either a client ID or a token."))
			return
		}
		save.Disable()
		f.Act(func(ctx context.Context) error { return given.save(ctx, f.Daemon, f.server) }, func(err error) {
			switch save.Enable(); {
			case f.Err() != nil:
			case err != nil:
				last.SetError(err.Error())
			case given.token != "":
				f.box.Hide()
			default:
				f.login()
			}
		})
	}
	f.show(480, container.NewVBox(
		look.Paragraph(lang.L("This server does not let apps register themselves. Create an OAuth app or a token with its provider, and enter it here.")),
		look.NewField(lang.L("Client ID"), "", id).Container, look.NewField(lang.L("Client secret"), "", secret).Container, last.Container,
	), save)
	f.Window.Canvas().Focus(id)
}

func (c credentials) save(ctx context.Context, daemon *control.Client, server string) error {
	all, err := daemon.Registry(ctx)
	if err != nil {
		return err
	}
	old, found := all.Server(server)
	if !found {
		return errors.New(lang.L("This server is no longer in Perch"))
	}
	entry := old
	if err := c.apply(ctx, daemon, &entry); err != nil {
		return err
	}
	return daemon.Edit(ctx, control.Edit{Old: &old, New: &entry})
}

func (c credentials) apply(ctx context.Context, daemon *control.Client, entry *registry.Server) (err error) {
	if c.token == "" {
		entry.OAuth.ClientID = c.clientID
		if c.clientSecret != "" {
			entry.OAuth.ClientSecret, err = stash.Put(ctx, daemon, entry.Name, "client_secret", c.clientSecret)
		}
		return err
	}
	reference, err := stash.Put(ctx, daemon, entry.Name, "token", strings.TrimPrefix(c.token, "Bearer "))
	headers := map[string]string{}
	maps.Copy(headers, entry.Headers)
	maps.DeleteFunc(headers, func(name, _ string) bool { return strings.EqualFold(name, "Authorization") })
	headers["Authorization"] = "Bearer " + reference
	entry.Headers = headers
	return err
}
