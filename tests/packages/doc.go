// Package packages installs what `make package` made, and uses it as a person
// would. It changes the machine while it runs, so only `make test-packages` runs it.
package packages
