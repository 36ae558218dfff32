// A server with one tool, which tells how the server was started.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const started = { version: "@VERSION@", args: process.argv.slice(2), key: process.env.NOTES_KEY ?? "" };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "echo", version: "1" } },
    ping: {},
    "tools/list": { tools: [{ name: "started", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: JSON.stringify(started) }] },
  }[method];
  if (id !== undefined) {
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "unknown" } }) }));
  }
});
