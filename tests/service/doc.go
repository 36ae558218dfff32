// Package service tests `perch service` against a real systemd --user and a real
// init script. The tests need root, and run in private namespaces.
package service
