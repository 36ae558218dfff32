// Package names says when two names in the registry count as the same.
package names

import "strings"

// Fold makes names equal that differ only by case, "-" and "_".
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "_")) }

// Alike reports whether two names are equal once folded.
func Alike(a, b string) bool { return Fold(a) == Fold(b) }
