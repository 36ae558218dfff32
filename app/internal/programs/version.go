package programs

import "golang.org/x/mod/semver"

// Older reports whether one version of Perch came before another. What is not
// a semantic version has no place in the order.
func Older(version, than string) bool {
	version, than = "v"+version, "v"+than
	return semver.IsValid(version) && semver.IsValid(than) && semver.Compare(version, than) < 0
}
