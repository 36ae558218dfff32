//go:build !headless

package programs

// Headless reports whether this build lacks the desktop app.
const Headless = false
