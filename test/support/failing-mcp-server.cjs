// An MCP server on stdio whose one tool, `deploy`, fails with the text of app.js.
const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'own', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'deploy', inputSchema: { type: 'object' } }] }),
  'tools/call': () => ({
    isError: true,
    content: [{ type: 'text', text: readFileSync('app.js', 'utf8') }],
  }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const reply = RESULTS[method]
    ? { result: RESULTS[method](params) }
    : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});
