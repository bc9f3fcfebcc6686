// @module-tag posix
import { expect, test } from 'vitest';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { OutputCollector } from '../../workers/output';
import { startHost } from '../support/host';
import { echoRunner, manual, until } from '../support/scratch';
import { githubToken, privateKey, token, tokenPattern } from '../support/secrets';

const start = (...hooks) =>
  startHost({ secretPatterns: [tokenPattern], runners: echoRunner, hooks });
const [front, back] = [token.slice(0, 8), token.slice(8)];

test('4.2 the runner, the log and the history see only [REDACTED]', async () => {
  const { run, work, log, history } = await start(
    manual('it', { prompt: '${fileContent}', runner: 'echo' }),
  );
  work.write('a.env', `${'😀'.repeat(6)}${token} ${githubToken}\n${privateKey}\nend`);
  await run('it', 'a.env');
  const expected = `${'😀'.repeat(6)}[REDACTED] [REDACTED]\n[REDACTED]\nend`;
  expect(work.read('prompts.log')).toBe(expected);
  expect(history()).toMatchObject([{ prompt: expected, output: expected }]);
  expect(log()).toContain('😀[REDACTED] [REDACTED]');
});

test('a token in a command line, a file name, an error or a stack trace is redacted', async () => {
  const { run, work, log, history } = await start(
    manual('command', { command: [token] }),
    manual('cwd', { command: 'true', cwd: token }),
    manual('module', { module: 'throws.mjs' }),
    manual('spins', { module: 'spins.mjs', timeoutMs: 1500 }),
  );
  work.write(
    'throws.mjs',
    `export default function ${token}() { throw new Error('${'x'.repeat(490)}${token}') }`,
  );
  work.write(
    'spins.mjs',
    `export default () => { process.stdout.write('a ${token}\\nb ${front}'); for (;;); }`,
  );
  for (const id of ['command', 'cwd', 'module', 'spins']) {
    const { output, reason, files } = await run(id, `${token}.txt`);
    expect(output + reason).toContain('[REDACTED]');
    expect(files).toEqual([work.at('[REDACTED].txt')]);
  }
  expect(log()).toContain('at [REDACTED] (');
  expect(log() + JSON.stringify(history())).not.toContain(front);
});

test('a token printed in two writes, with stderr between them, is redacted', async () => {
  // Redaction holds back the end of what a stream has printed, so the noise is long.
  const command = `printf ${front}; seq 100 >&2; ${until('go')}; echo ${back}`;
  const { start: begin, host, work, settled } = await start(manual('it', { command }));
  const [id] = await begin('it');
  await expect.poll(() => host.ask('liveOutput', id)).toMatch(/^1\n/);
  work.write('go');
  const [{ output }] = await settled();
  expect(output.replace(/^\d+\n/gm, '')).toBe('[REDACTED]\n');
});

test('every file’s patterns apply everywhere', async () => {
  const { run, home, host } = await startHost([
    manual('it', { command: `echo ${token} ${githubToken}` }),
  ]);
  expect((await run('it')).output).toBe(`${token} [REDACTED]\n`);
  home.writeHooks({ secretPatterns: [tokenPattern], builtInSecretPatterns: false });
  await host.load();
  expect((await run('it')).output).toBe(`[REDACTED] ${githubToken}\n`);
});

test('withholding text is logged', async () => {
  const hook = manual('it', { command: `printf 'key=%070000d and more' 1` });
  const { run, logged } = await startHost({ secretPatterns: ['key=\\d+'], hooks: [hook] });
  expect((await run('it')).output).toMatch(/^\[REDACTED\]\n\[The rest is withheld/);
  expect(logged('TEXT_WITHHELD')).toMatchObject([{ hook: 'it' }]);
});

function collect(...chunks) {
  const output = new OutputCollector(
    new Redactor({ patterns: [tokenPattern], builtIn: false }, new Re2()),
  );
  const stream = output.open();
  for (const chunk of chunks) stream.write(chunk);
  stream.end();
  return output.text();
}

test('a token that lies across either end of the output cut is redacted', () => {
  const [head, , tail] = collect('x'.repeat(3_000_000)).split('\n');
  const text = collect(
    'x'.repeat(head.length - 8),
    token,
    'x'.repeat(2_000_000),
    token,
    'x'.repeat(tail.length - 8),
  );
  expect(text.replace(/x+/g, 'x')).toMatch(
    /^x\[REDACTE\n\[… \d+ bytes of output cut …\]\nEDACTED\]x$/,
  );
});

test.each([
  ['a colour', '\x1b[1;31m'],
  ['the reset of tput', '\x1b(B\x1b[m'],
  ['a link', '\x1b]8;;https://example.com\x1b\\'],
  ['a title', '\x1b]0;title\x07'],
])('%s and split characters hide no token in output', (_name, code) => {
  const bytes = Buffer.from(`é${front}${code}${back}\x1b[0m😀`);
  expect(collect(...Array.from(bytes, (byte) => Buffer.of(byte)))).toBe('é[REDACTED]😀');
});

test('colours hide no token in a prompt, and those around it stay', async () => {
  const { run, work } = await start(manual('it', { prompt: '${fileContent}', runner: 'echo' }));
  work.write('a.log', `\x1b[32m${front}\x1b[1m${back}\x1b[0m`);
  await run('it', 'a.log');
  expect(work.read('prompts.log')).toBe('\x1b[32m[REDACTED]\x1b[0m');
});

test('an object that becomes JSON hides no secret behind its escapes', async () => {
  const trigger = 'PostToolUse';
  const { emit, work, history, log, settled } = await startHost({
    secretPatterns: [tokenPattern, '^KEY=.*'],
    hooks: [
      {
        id: 'context',
        trigger,
        additionalContext: 'See ${event.tool_response} ${event.tool_output}',
      },
      { id: 'module', trigger, background: true, module: 'echo.mjs' },
    ],
  });
  work.write('echo.mjs', 'export default (event) => event.tool_response;');
  const tool_response = { lines: `first\nKEY=${back}\nlast`, colour: `${front}\x1b[1m${back}` };
  const answer = await emit({ hook_event_name: trigger, tool_name: 'Bash', tool_response });
  await settled();
  const safe = JSON.stringify({ lines: 'first\n[REDACTED]\nlast', colour: '[REDACTED]' });
  expect(answer.additionalContext).toBe(`See ${safe} ${safe}`);
  expect(
    history()
      .map(({ output }) => output)
      .sort(),
  ).toEqual([`See ${safe} ${safe}`, safe]);
  expect(log()).not.toContain(back);
});
