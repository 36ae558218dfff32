// Package search tests profiles with tool_mode = "search" on real servers and clients.
package search
