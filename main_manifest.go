// Perch hosts a person's MCP servers once, and serves them to every AI app on
// their computer. Built with the headless tag, it has every command but the tray.
package main

import _ "embed"

// manifest is the one place that gives the program's name and version.
//
//go:embed FyneApp.toml
var manifest []byte
