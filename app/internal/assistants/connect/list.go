package connect

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/app/internal/assistants/configfile"
	"perch/app/internal/tokens"
)

// List describes every app that Perch knows, from its files as they are now.
func (c Connector) List() ([]control.Assistant, error) {
	book, err := c.readLedger()
	if err != nil {
		return nil, err
	}
	set := &tokens.Set{}
	if len(book.Apps) > 0 {
		if set, err = tokens.Load(c.Home.Tokens()); err != nil {
			return nil, err
		}
	}
	var list []control.Assistant
	for _, app := range assistants.All {
		one := control.Assistant{
			ID: app.ID, Name: app.Name, Installed: app.Installed(c.Places),
			Files: app.Present(c.Places), TakesHTTP: app.HTTP.Target != "",
		}
		if made := book.Apps[app.ID]; made != nil {
			one.How, one.Files = made.How, nil
			for _, file := range made.Files {
				one.Files = append(one.Files, file.Path)
				inspect(&one, app, file)
			}
			one.Connected = !one.Vanished
			if holder := set.Named(app.ID); holder != nil {
				one.How.Profile = holder.Profile
			} else {
				one.Warnings = append(one.Warnings, app.Name+"'s token is gone. Connect it again.")
			}
			one.Warnings = append(one.Warnings, c.limits(app, one.How.Profile)...)
		}
		list = append(list, one)
	}
	return list, nil
}

// inspect notes what has become of the entries in one file.
func inspect(one *control.Assistant, app assistants.App, file fileRecord) {
	warnf := func(format string, args ...any) { one.Warnings = append(one.Warnings, fmt.Sprintf(format, args...)) }
	now, readErr := read(file.Path)
	for _, name := range slices.Sorted(maps.Keys(file.Entries)) {
		entry, present, err := configfile.Get(app, now.data, name)
		if readErr != nil {
			err = readErr
		}
		switch {
		case err != nil:
			warnf("%s cannot be read (%v). Mend the file.", file.Path, err)
			return
		case !present || !isOurs(entry, app.ID):
			one.Vanished = true
			warnf("The entry %q has gone from %s. Close %s, then connect it again.", name, file.Path, app.Name)
		case entry.Command != "":
			if _, err := os.Stat(entry.Command); err != nil {
				warnf("%s starts %s, which is no longer there. Connect it again.", app.Name, entry.Command)
				return
			}
		}
	}
}

// limits says where an app will not see all that Perch offers.
func (c Connector) limits(app assistants.App, profile string) (warnings []string) {
	if app.ToolCap > 0 && c.ToolCount != nil {
		if count := c.ToolCount(profile); count > app.ToolCap {
			warnings = append(warnings, fmt.Sprintf("%s takes %d tools at the most, and is offered %d. Connect it to a profile with fewer, or with tool_mode = \"search\".",
				app.Name, app.ToolCap, count))
		}
	}
	if app.IgnoresListChanges {
		warnings = append(warnings, app.Name+" reads its tools only when it starts. Restart it after you add or enable a server.")
	}
	return warnings
}
