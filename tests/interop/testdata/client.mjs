// Uses each named probe server with a TypeScript SDK client, and prints what came back.
const [sdk, era, channel, endpoint, perch, ...servers] = process.argv.slice(2);

const modules = sdk === "1.x"
  ? ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/sse.js", "sdk/client/stdio.js", "sdk/types.js"]
  : ["client", "client/stdio"];
const mcp = Object.assign({}, ...await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`))));

function transport(server) {
  if (channel === "stdio") {
    return new mcp.StdioClientTransport({ command: perch, args: ["stdio", "--server", server], env: process.env });
  }
  const Transport = channel === "sse" ? mcp.SSEClientTransport : mcp.StreamableHTTPClientTransport;
  return new Transport(new URL(`${endpoint}/servers/${server}/${channel}`));
}

async function use(server) {
  const client = new mcp.Client({ name: "typescript", version: "1" }, {
    capabilities: { sampling: {}, elicitation: { form: {}, url: {} } },
    ...(era === "modern" && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  });
  client.setRequestHandler(sdk === "1.x" ? mcp.CreateMessageRequestSchema : "sampling/createMessage", ({ params }) => (
    { model: "none", role: "assistant", content: { type: "text", text: `sampled:${params.messages[0].content.text}` } }
  ));
  client.setRequestHandler(sdk === "1.x" ? mcp.ElicitRequestSchema : "elicitation/create", ({ params }) => (
    params.mode === "url" ? { action: "accept" } : { action: "accept", content: { name: `typed:${params.message}` } }
  ));
  await client.connect(transport(server));
  await client.listTools(); // the SDK validates the list
  const call = async (name, text) => (await client.callTool({ name, arguments: { text } })).content;
  const outcome = {
    instructions: client.getInstructions(),
    echo: (await call("echo", "héllo 世界"))[0].text,
    answers: (await call("ask", "form sampling url"))[0].text,
    media: (await call("media", "")).map((item) => `${item.mimeType} ${item.data}`),
  };
  await client.close();
  return outcome;
}

const outcomes = {};
for (const server of servers) {
  outcomes[server] = await use(server);
}
console.log(JSON.stringify(outcomes));
