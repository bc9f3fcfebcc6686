// @module-tag posix
// @module-tag slow
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { cli } from '../support/cli';
import { example } from '../support/example';
import { startHost } from '../support/host';
import { githubToken } from '../support/secrets';

test('format-and-lint formats an edit, and reports what is left', async () => {
  const place = example('agent-feedback');
  const { work } = place;
  symlinkSync(resolve('node_modules'), work.at('node_modules'));
  work.write('eslint.config.mjs', `export default [{ rules: { 'no-undef': 'error' } }];`);
  const { emit } = await startHost(undefined, {}, place);
  const write = (content) => {
    const tool_input = { file_path: work.write('a.js', content), content };
    return emit({ hook_event_name: 'PostToolUse', tool_name: 'Write', tool_input });
  };
  const { additionalContext, decision } = await write('missing( 1 )');
  expect([decision, work.read('a.js')]).toEqual([undefined, 'missing(1);\n']);
  expect(additionalContext).toContain("'missing' is not defined");
  expect((await write('export const a=1')).additionalContext).toBeUndefined();
});

test('tell-me gives a notice, and posts the text as text', async () => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    response.writeHead(request.url === '/gone' ? 404 : 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const place = example('tell-me');
  const emit = async (trigger, data, AGENT_HOOKS_WEBHOOK?) => {
    const args = ['emit', trigger, '--data', JSON.stringify(data), '--json'];
    return (await cli(place, args, { env: { AGENT_HOOKS_WEBHOOK } })).json()[0];
  };
  expect((await emit('Stop', {})).output).toBe('cli is done in my wörk.');
  const odd = '"}, $(touch a) ${file} <!channel>\n\\';
  await emit('Notification', { message: `${githubToken} ${odd} ${githubToken}` }, url);
  expect(await emit('Stop', { objection: 'Tests fail' }, `${url}/gone`)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('answered 404'),
  });
  expect(bodies).toEqual([
    { text: 'cli is waiting in my wörk.', detail: `[REDACTED] ${odd} [REDACTED]` },
    { text: 'cli has stopped, though a gate still objects, in my wörk.', detail: 'Tests fail' },
  ]);
});
