// @module-tag posix
// No name is ever looked up: the proxy takes every address to the scripted server.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { connect } from 'node:net';
import { TLSSocket } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../../workers/runners/models/proxy';
import { cli } from '../../support/cli';
import { startHost } from '../../support/host';
import { startModelServer } from '../../support/model-server';
import { manual, scratch } from '../../support/scratch';

const fileFor = (baseUrl) => ({
  runners: { model: { type: 'openai', baseUrl, model: 'scripted' } },
  hooks: [manual('ask', { prompt: 'Do it', runner: 'model' })],
});

async function startProxy(certificate?) {
  const { port } = new URL((await startModelServer({ text: 'Through' })).url);
  const seen = [];
  const proxy = createServer((request, response) => {
    const { url, method, headers } = request;
    seen.push(url);
    const path = new URL(url).pathname;
    request.pipe(
      send({ host: '127.0.0.1', port, path, method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).on('connect', ({ url, headers }, socket) => {
    seen.push(url);
    if (!headers['proxy-authorization']) return socket.end('HTTP/1.1 407 Log in\r\n\r\n');
    socket.write('HTTP/1.1 200 Open\r\n\r\n');
    const secure = new TLSSocket(socket, { isServer: true, ...certificate });
    const server = connect(Number(port), '127.0.0.1').on('error', () => undefined);
    secure
      .on('error', () => undefined)
      .pipe(server)
      .pipe(secure);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return { address: `127.0.0.1:${proxy.address().port}`, seen };
}

test('HTTPS_PROXY carries a prompt, and doctor shows the route without its password', async () => {
  const place = scratch();
  const { work, root } = place;
  const names = ['-subj', '/CN=model.test', '-addext', 'subjectAltName=DNS:model.test'];
  const files = ['-keyout', root.at('key'), '-out', root.at('cert')];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ed25519', '-nodes', ...names, ...files], {
    stdio: 'ignore',
  });
  const { address, seen } = await startProxy({ key: root.read('key'), cert: root.read('cert') });
  work.writeHooks(fileFor('https://model.test/v1'));
  const through = (login, ...args) =>
    cli(place, args, {
      env: { HTTPS_PROXY: login + address, NODE_EXTRA_CA_CERTS: root.at('cert') },
    });

  expect((await through('http://me:word@', 'run', 'ask')).stdout).toContain('Through');
  expect(seen).toEqual(['model.test:443']);
  const { stdout } = await through('me:word@', 'doctor');
  expect(stdout).toContain(`serves scripted. It is reached through the proxy http://${address}.`);
  const refused = await through('http://', 'run', 'ask');
  expect(refused.stdout + refused.stderr).toContain('the proxy wants a login');
});

test("the editor's proxy carries a prompt", async () => {
  const { address, seen } = await startProxy();
  const proxy = { url: `http://${address}`, except: [] };
  const { run } = await startHost(fileFor('http://model.test/v1'), { proxy });
  expect(await run('ask')).toMatchObject({ output: 'Through' });
  expect(seen).toEqual(['http://model.test/v1/chat/completions']);
});

test.each([
  ['https://a.test', { https_proxy: 'http://env:1' }, undefined, 'http://env:1'],
  ['http://a.test', { HTTPS_PROXY: 'http://env:1' }, undefined, undefined],
  ['https://a.test', { HTTPS_PROXY: 'http://env:1', NO_PROXY: 'b, .test' }, undefined, undefined],
  ['http://localhost:11434', { HTTP_PROXY: 'http://env:1' }, undefined, undefined],
  ['https://a.test', { HTTPS_PROXY: 'http://env:1' }, { url: 'http://own:2' }, 'http://own:2'],
  ['https://a.test', {}, { url: 'http://own:2', except: ['a.test'] }, undefined],
])('%s with %j and %j goes through %s', (url, env, editor, origin) => {
  expect(proxyFor(new URL(url), env, editor)?.origin).toBe(origin);
});

test('a proxy of a kind that we cannot use is refused, not passed by', () => {
  expect(() => proxyFor(new URL('https://a.test'), { ALL_PROXY: 'socks5://a:1' })).toThrow(
    'NO_PROXY',
  );
});
