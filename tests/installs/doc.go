// Package installs tests managed installs with the real npm and uv, against registries that the tests serve.
package installs
