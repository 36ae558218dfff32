// Package routing tests what the gateway does to messages, with a server and
// clients that write JSON-RPC by hand, so that no SDK tidies anything up.
package routing
