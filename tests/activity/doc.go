// Package activity tests the record of tool calls in the real program.
package activity
