// Package transport moves JSON-RPC messages to and from MCP servers, over
// stdio, HTTP+SSE and streamable HTTP.
//
// [New] makes a [Transport] from a [Config]. A transport makes one connection
// and matches answers to requests. It performs no handshake and does not
// reconnect: both are left to its user.
//
// Messages stay raw. A [Message] is checked to be valid JSON and split into its
// envelope and the members of its params or result; every value keeps the bytes
// it arrived with, so no digit, order or unknown field is lost.
//
// The framing that a transport uses is also there for the serving side:
// [LineReader], [WriteEvent], [ReadBody] and [CheckHeaders].
package transport
