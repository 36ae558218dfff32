// Package desktop tests the real desktop program on a virtual Linux desktop: an
// Xvfb display with a window manager, and a session bus on which the test plays
// the panel. It reads the screen with OCR, and uses the real mouse and keyboard.
package desktop
