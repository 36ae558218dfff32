// Package desktop tests the real tray program on a virtual Linux desktop: an
// Xvfb display, and a session bus on which the test plays the panel.
package desktop
