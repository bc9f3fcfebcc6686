// @module-tag posix
import { describe, expect, test } from 'vitest';
import { AnswerReader } from '../../workers/answers/answer-reader';
import { startHost } from '../support/host';
import { bash, gate, manual, onCommit, scratch } from '../support/scratch';

const BLOCK = '{"decision":"block","reason":"No"}';
const blocked = { decision: 'block', reason: 'No' };
const event = bash(`echo '{"decision":"deny"}'\nreturn { decision: 'ask' }`, {
  tool_response: { decision: 'block', result: 1 },
});

/** The answer, which must be the same however the output is cut into chunks. */
function read(output, kind = 'text') {
  const bytes = Buffer.from(output);
  const [whole, ...others] = [bytes.length, 1, 7].map((size) => {
    const reader = new AnswerReader(event, kind);
    for (let at = 0; at < bytes.length; at += size) reader.write(bytes.subarray(at, at + size));
    reader.end();
    try {
      return reader.answer();
    } catch (error) {
      return error.details.code;
    }
  });
  expect(others).toEqual([whole, whole]);
  return whole;
}

describe.each(['text', 'context', 'log'])('in %s', (kind) => {
  test.each([
    `before\n${BLOCK}\nafter`,
    `${BLOCK}\nafter`,
    `before\r\n  {\r\n "tool": "x",\r\n "reason": "No",\r\n "decision": "block"\r\n}\r\nafter\r\n`,
    `verdict: ${BLOCK} (done)`,
    `[${BLOCK}]`,
    `{"level":"info","precision":2}\n${BLOCK}\n{"level":"info","result":"ok"}`,
    `{"decision":"allow"}${BLOCK}{"decision":"ask"}`,
    `if (a) {\n${BLOCK}\n}`,
    `{"cut":"off\n${BLOCK}\n`,
    `a " quote and {{${BLOCK}`,
    `\x1b[1m{\x1b[34m"decision"\x1b[0m:\x1b[32m"block"\x1b[0m,"reason":"No"}\x1b[0m`,
    `\uFEFF${BLOCK}`,
    Buffer.from(`\uFEFFtext\r\n${BLOCK}\r\n`, 'utf16le'),
    Buffer.from(`\uFEFF${BLOCK}`, 'utf16le').swap16(),
    Buffer.concat([Buffer.from('text\n'), Buffer.from(BLOCK, 'utf16le')]),
    Buffer.from(BLOCK, 'utf16le').swap16(),
    Buffer.from(`caf\xe9 \0\xff\n${BLOCK}`, 'latin1'),
    `${JSON.stringify(event)}\n${BLOCK}`,
    `a\n{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"No"}}\nb`,
    `{"decision":"block","reason":"No","hookSpecificOutput":{"permissionDecision":"allow"}}`,
  ])('%j blocks', (output) => expect(read(output, kind)).toEqual(blocked));

  test.each([
    `a\n{"decision":"block",}\nb`,
    `a\n{"decision": "blo`,
    `a\n{"decision":"blok"}\nb`,
    `a\n{"tool":"x","decison":"block"}\nb`,
    `a\n{"reason":"two\nlines","decision": "block"}\nb`,
    `a\n{'decision': 'block'}\nb`,
    `a\n{ reason: 'No', decision: 'block' }\nb`,
    `a\n{decision:block}`,
    `{"decision":"allow"}\n{"continue": False}`,
  ])('%j is a failure', (output) => expect(read(output, kind)).toBe('ANSWER_INVALID'));

  test.each([
    ['UTF-16 with no mark', Buffer.from('{"decision":"allow"}', 'utf16le')],
    ['the same, beyond ASCII', Buffer.from('{"reason":"•","decision":"block"}', 'utf16le')],
    ['the same, big-endian', Buffer.from('{"reason":"•","decision":"block"}', 'utf16le').swap16()],
    ['Latin-1', Buffer.from('{"updatedInput":{"content":"café"}}', 'latin1')],
    [
      'UTF-8 after UTF-16',
      Buffer.concat([Buffer.from('\uFEFFa\n', 'utf16le'), Buffer.from(BLOCK)]),
    ],
  ])('an answer in %s is a failure', (_name, output) => {
    expect(read(output, kind)).toBe('ANSWER_INVALID');
  });
});

test.each([
  [Buffer.from('caf\xe9\n', 'latin1'), {}],
  [Buffer.from('{"file":"caf\xe9"}', 'latin1'), {}],
  [Buffer.of(0xff, 0xfe, 0, 0xd8, 1), {}],
  [Buffer.from('a\0b\0\xff\n{"decision":"allow"}\n\xe9\0', 'latin1'), { decision: 'allow' }],
  [Buffer.from('{"updatedInput":{"a":"\uFFFD"}}'), { updatedInput: { a: '\uFFFD' } }],
  [Buffer.from('{"decision":"block","reason":"\xe9"}', 'latin1'), { ...blocked, reason: '\uFFFD' }],
])('odd bytes spoil no log, no valid answer and no block: %#', (output, answer) => {
  expect(read(output)).toEqual(answer);
});

test.each([
  '',
  'the decision: block nothing',
  'ok 1 - {a: 1} and {"b": [1, {}]} } {',
  'a\n{"result":5}\n{"precision":2,"blocked":0}\n{"level":"info","decision":"cached"}\nb',
  '{"level":"info"}\n{"level":"info","result":"ok"}',
  'saw {"decision":"allow"} and {"updatedInput":{}} there',
  JSON.stringify(event),
  `got\n${JSON.stringify(event, null, 2)}\ndone`,
  `got ${JSON.stringify(event).replaceAll('\\n', '\n')}\ndone`,
  `checking ${event.tool_input.command}`,
])('%j is no objection', (output) => expect(read(output)).toEqual({}));

test.each([
  ['text', 'a\n{"result":5}', { result: 5 }],
  ['text', 'a\n{"updatedInput":{"a":1}}\nb', { updatedInput: { a: 1 } }],
  ['text', '{"result":"ok"}\n{"decision":"ask"}', { decision: 'ask' }],
  ['text', '{"systemMessage":"Hi"}', { systemMessage: 'Hi' }],
  ['text', '{"systemMessage":5}', {}],
  ['text', '{ a: 1 }', 'ANSWER_INVALID'],
  ['log', '{ a: 1 }\n{"result":5}', {}],
  ['context', '{"a":1}', {}],
  ['context', `Say { decision: 'block' }`, { additionalContext: `Say { decision: 'block' }` }],
  ['context', 'a\n{"decision":"allow"}\n', { additionalContext: 'a\n{"decision":"allow"}' }],
])('the %s %j gives %j', (kind, output, answer) => expect(read(output, kind)).toEqual(answer));

test.each([
  `yes 'a line {' | head -c 20000000; echo '${BLOCK}'`,
  `echo '${BLOCK}'; yes '{"a":"result"}' | head -c 20000000`,
  `printf 'a{"a":"'; tr '\\0' x < /dev/zero | head -c 90000000; echo; echo '${BLOCK}'`,
])('`%s` blocks on a small heap', { tags: 'slow' }, async (command) => {
  const hooks = [gate('it', { command, onError: 'continue', timeoutMs: 50_000 })];
  const { emit } = await startHost(hooks, { workers: { memoryMb: 64 } });
  expect(await emit(bash('ls'))).toEqual(blocked);
});

test('a message for the person is read beside exit code 2', async () => {
  const command = `echo '{"systemMessage":"Hi"}'; echo No >&2; exit 2`;
  const { emit } = await startHost([gate('it', { command })]);
  expect(await emit(bash('ls'))).toMatchObject({
    ...blocked,
    systemMessage: expect.stringContaining('Hi'),
  });
});

describe('a module', () => {
  async function withModule(body, hook = gate) {
    const place = scratch();
    place.work.init().write('it.mjs', `export default async (event) => { ${body} };`);
    return startHost([hook('it', { module: 'it.mjs' })], {}, place);
  }
  const failed = (why) => ({ decision: 'block', reason: expect.stringMatching(why) });

  test.each([
    [`console.error('No'); process.exitCode = 2`, blocked],
    [`console.error('No'); process.exitCode = '2'; return { decision: 'allow' }`, blocked],
    [`setTimeout(() => { console.error('No'); process.exitCode = 2 }, 20)`, blocked],
    [`console.error('No'); try { process.exit(2) } catch {}`, blocked],
    [`console.error('No'); process.exitCode = 2; process.exit()`, blocked],
    [`process.exitCode = 1`, failed(/failed.*code 1/)],
    [`console.log('${BLOCK}')`, blocked],
    [`console.log('${BLOCK}'); return { decision: 'allow' }`, blocked],
    [`console.log({ decision: 'block' })`, failed(/not valid JSON/)],
    [`console.log(event); console.log(JSON.stringify(event))`, {}],
  ])('that runs `%s` answers %j, and leaves no code behind', async (body, answer) => {
    const { emit } = await withModule(`if (event.tool_input.command === 'ls') return; ${body}`);
    expect(await emit(bash('rm'))).toMatchObject(answer);
    expect(await emit(bash('ls'))).toEqual({});
  });

  test('in the background fails by any code but 0', async () => {
    const { run } = await withModule('process.exitCode = 2', manual);
    expect(await run('it')).toMatchObject({ reason: 'The module exited with code 2.' });
  });

  test('blocks a commit by any code but 0', async () => {
    const beforeCommit = (id, keys) => onCommit(id, { ...keys, trigger: 'GitPreCommit' });
    const { emit, work, runs } = await withModule(
      `console.log('Lint'); process.exit(1)`,
      beforeCommit,
    );
    const commit = { hook_event_name: 'GitPreCommit', repository_root: work.path, branch: '' };
    expect(await emit(commit)).toEqual(failed(/blocked the commit.\nLint/));
    expect(runs).toMatchObject([{ status: 'succeeded' }]);
  });
});
