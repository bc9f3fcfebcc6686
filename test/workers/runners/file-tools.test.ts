// @module-tag posix
import { chmodSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Re2 } from '../../../src/redaction/re2';
import { Redactor } from '../../../src/redaction/redactor';
import { replaceOnce } from '../../../workers/tools/replace';
import { ToolError } from '../../../workers/tools/tool-error';
import { startModelHost } from '../../support/model-host';
import { call, toolResults } from '../../support/model-server';
import { manual, scratch } from '../../support/scratch';
import { keyBody, privateKey, token, tokenPattern } from '../../support/secrets';

const read = (file_path, offset?) => ({ name: 'Read', args: { file_path, offset } });
const write = (file_path, content = 'new') => ({ name: 'Write', args: { file_path, content } });
const edit = (file_path, old_string, new_string) => ({
  name: 'Edit',
  args: { file_path, old_string, new_string },
});
const grep = (pattern, path?) => ({ name: 'Grep', args: { pattern, path } });
const list = (path?) => ({ name: 'LS', args: { path } });

async function perform(place, calls, { access = 'edit', ...rest } = {}) {
  const subject = await startModelHost([{ calls }, { text: 'Done' }], {
    place,
    hook: { access },
    ...rest,
  });
  const record = await subject.run('ask');
  return { ...subject, record, results: toolResults(subject.model) };
}

test('a model lists, searches, reads, creates and edits, and the run names its files', async () => {
  const place = scratch();
  const { work } = place;
  chmodSync(work.write('src/a.sh', 'one\nTwo $&\n'), 0o755);
  const calls = [
    list('src'),
    grep('two'),
    read('src/a.sh', 2),
    edit('src/a.sh', 'one', '$& 1'),
    write(work.at('new/b.txt')),
  ];
  const { record, results, log } = await perform(place, calls);
  expect(results.slice(0, 4)).toEqual([
    'src/a.sh',
    'src/a.sh:2: Two $&',
    'Two $&\n',
    'Edited src/a.sh.',
  ]);
  expect([work.read('src/a.sh'), work.read('new/b.txt')]).toEqual(['$& 1\nTwo $&\n', 'new']);
  expect(statSync(work.at('src/a.sh')).mode & 0o777).toBe(0o755);
  expect(record).toMatchObject({
    status: 'succeeded',
    changedFiles: [work.at('src/a.sh'), work.at('new/b.txt')],
  });
  expect(log()).toContain('[ask] Changed src/a.sh, new/b.txt');
});

test('read access cannot write, and the run says so', async () => {
  const place = scratch();
  place.work.write('a.txt', 'old');
  const { record } = await perform(place, [write('b.txt'), edit('a.txt', 'old', 'new')], {
    access: 'read',
  });
  expect(record).toMatchObject({
    status: 'failed',
    code: 'TOOL_REFUSED',
    output: 'Done',
    reason: expect.stringContaining('"access": "edit"'),
  });
  expect([place.work.read('a.txt'), place.work.has('b.txt')]).toEqual(['old', false]);
});

test('nothing outside the folder is reached, by any path or link', async () => {
  const place = scratch();
  const { work, root } = place;
  const outside = root.child('outside');
  outside.write('private.txt', 'private');
  symlinkSync(outside.path, work.at('folder'));
  symlinkSync(outside.at('private.txt'), work.at('file'));
  symlinkSync(outside.at('absent.txt'), work.at('dangling'));
  const names = ['../outside/private.txt', outside.at('private.txt'), 'folder/private.txt', 'file'];
  const calls = [
    ...names.flatMap((name) => [read(name), edit(name, 'private', 'x')]),
    ...['../outside/new.txt', 'folder/deep/new.txt', 'dangling'].map((name) => write(name)),
    list('..'),
    grep('private', 'folder'),
  ];
  const { results } = await perform(place, [...calls, grep('private')]);
  expect(results).toEqual([
    ...calls.map(() => expect.stringContaining('lies outside')),
    '[No match]',
  ]);
  expect([
    outside.read('private.txt'),
    ...['new.txt', 'deep', 'absent.txt'].filter(outside.has),
  ]).toEqual(['private']);
});

test.each([true, false])(
  'ignored files stay unread (in a repository: %s)',
  async (isRepository) => {
    const place = scratch();
    const { work } = place;
    if (isRepository) work.init();
    work.write('.gitignore', '.env\nbuild/\n');
    work.write('sub/.gitignore', '*.key\n!public.key\n');
    for (const name of ['.env', 'build/out.txt', 'sub/a.key', 'sub/public.key', '.git/hidden'])
      work.write(name, 'needle');
    symlinkSync('.env', work.at('alias'));
    const refused = [
      ...['.env', 'alias', 'build/out.txt', 'sub/a.key', '.git/hidden'].map((name) => read(name)),
      write('build/new.txt'),
    ];
    const { results } = await perform(place, [...refused, grep('needle'), list()]);
    expect(results).toEqual([
      ...refused.map(() => expect.stringContaining('ignored by git')),
      'sub/public.key:1: needle',
      '.gitignore\n.kiro/hooks.json\nsub/.gitignore\nsub/public.key',
    ]);
  },
);

test('settings, hook files and what hooks load are never written', async () => {
  const place = scratch();
  const { work } = place;
  work.init().write('tools/guard.mjs', 'old');
  work.write('config/editor/keep');
  symlinkSync('config/editor', work.at('.vscode'));
  const names = [
    ...[
      '.git/hooks/pre-commit',
      '.GIT/config',
      '.vscode/tasks.json',
      'config/editor/settings.json',
      'sub/.vscode/a.json',
    ],
    ...[
      '.kition/hooks.json',
      '.Kiro./x.json',
      '.claude/settings.local.json',
      '.codex/hooks.json',
      '.gemini/settings.json',
    ],
    ...['.github/hooks/a.json', '.mcp.json', '.gitignore', 'a.code-workspace', 'prompts/review.md'],
  ];
  const hooks = [
    manual('guard', { module: 'tools/guard.mjs' }),
    manual('review', { promptFile: 'prompts/review.md' }),
  ];
  const calls = [
    ...names.map((name) => write(name)),
    edit('tools/guard.mjs', 'old', 'x'),
    edit('.kiro/hooks.json', 'Do it', 'x'),
  ];
  const { record, results } = await perform(place, calls, { hooks });
  expect(results).toEqual(
    calls.map(() => expect.stringMatching(/only a person may change|out of reach/)),
  );
  expect(record).toMatchObject({ code: 'TOOL_REFUSED' });
  expect([...names.filter(work.has), work.read('tools/guard.mjs')]).toEqual(['old']);
});

test('results are redacted, even when they start inside a secret', async () => {
  const place = scratch();
  place.work.write(`${token}.txt`);
  place.work.write('a.txt', `key = ${token}\n${privateKey}\nend`);
  const calls = [
    read('a.txt'),
    read('a.txt', 3),
    grep(token.slice(0, 8)),
    grep(keyBody.slice(0, 20)),
    list(),
  ];
  const { results, model } = await perform(place, calls);
  expect(results.slice(0, 4)).toEqual([
    'key = [REDACTED]\n[REDACTED]\nend',
    'end',
    '[No match]',
    '[No match]',
  ]);
  expect(results[4]).toContain('[REDACTED].txt');
  expect(model.requests[1].raw).not.toContain(token);
});

describe('a model’s edit never puts [REDACTED] over a real value', () => {
  test('by replacement, by rewriting the file, or by uncovering it', async () => {
    const place = scratch();
    place.work.write('a.txt', `key = ${token} # old\nPASSWORD=hunter2\n`);
    const { results, record, logged } = await perform(place, [
      read('a.txt'),
      edit('a.txt', 'key = [REDACTED] # old', 'key = [REDACTED] # new'),
      edit('a.txt', 'key = ', 'key = [REDACTED]'),
      edit('a.txt', token.slice(0, 6), 'x'),
      edit('a.txt', 'old\n', 'old '),
      write('a.txt', 'key = [REDACTED]'),
      write('a.txt', 'key = gone'),
      edit('a.txt', '# old', '# new'),
    ]);
    expect(results.slice(1).map((text) => text.startsWith('Error'))).toEqual([
      true,
      true,
      true,
      true,
      true,
      true,
      false,
    ]);
    expect(place.work.read('a.txt')).toBe(`key = ${token} # new\nPASSWORD=hunter2\n`);
    expect(record.status).toBe('succeeded');
    expect(logged('TOOL_REFUSED')).toHaveLength(1);
  });

  test('for any text and any edit', () => {
    const redactor = new Redactor(
      { patterns: [tokenPattern, '^PW=.*'], builtIn: false },
      new Re2(),
    );
    const text = fc
      .array(
        fc.constantFrom('a', 'b ', '\n', token, 'PW=x', '[REDACTED]', '[RED', 'ACTED]', 'tok_'),
        { maxLength: 6 },
      )
      .map((parts) => parts.join(''));
    let accepted = 0;
    fc.assert(
      fc.property(text, fc.nat(20), fc.nat(12), text, (before, start, length, to) => {
        const from = redactor.redact(before).slice(start, start + length);
        let after;
        try {
          after = replaceOnce(before, { from, to }, redactor);
        } catch (error) {
          if (error instanceof ToolError) return;
          throw error;
        }
        accepted++;
        const secretsIn = (within) =>
          redactor.spans(within).map((span) => within.slice(span.start, span.end));
        for (const secret of secretsIn(before))
          expect(secretsIn(after).join('\0')).toContain(secret);
      }),
      { seed: 1, numRuns: 2000 },
    );
    expect(accepted).toBeGreaterThan(100);
  });

  const runProgram = async (script) => {
    const place = scratch();
    place.work.write('a.txt', `old\nkey = ${token}\n`);
    const hook = { prompt: '${fileContent}', access: 'edit' };
    const runner = {
      type: 'command',
      command: `${script} > a.txt`,
      baseUrl: undefined,
      model: undefined,
    };
    const subject = await startModelHost([], { place, hook, runner });
    return { ...subject, record: await subject.run('ask', 'a.txt') };
  };

  test('when a program writes the prompt back, the value is restored and the edit kept', async () => {
    const { work, record, logged } = await runProgram('sed s/old/new/');
    expect(work.read('a.txt')).toBe(`new\nkey = ${token}\n`);
    expect([record.status, logged('SECRET_RESTORED').length]).toEqual(['succeeded', 1]);
  });

  test('when its place is in doubt, the file is put back and the run keeps the other version', async () => {
    const { work, record } = await runProgram('sed s/key/other/');
    expect(work.read('a.txt')).toBe(`old\nkey = ${token}\n`);
    expect(record).toMatchObject({
      code: 'SECRET_RESTORED',
      output: expect.stringContaining('other = [REDACTED]'),
    });
  });
});

test.each([
  ['after the model read it', [call('Read', { file_path: 'a.txt' })]],
  ['after the prompt was rendered', []],
])('an edit to a file that changed %s is refused', async (_when, first) => {
  const place = scratch();
  place.work.write('a.txt', 'one');
  const interfere = () => {
    place.work.write('a.txt', 'one, and mine');
    return { calls: [edit('a.txt', 'one', 'two')] };
  };
  const { run } = await startModelHost([...first, interfere, { text: 'Done' }], {
    place,
    hook: { access: 'edit' },
  });
  expect((await run('ask')).reason).toContain('a.txt has changed since it was read');
  expect(place.work.read('a.txt')).toBe('one, and mine');
});

test('edits keep line ends and a byte-order mark, and leave other encodings alone', async () => {
  const place = scratch();
  const { work } = place;
  work.write('dos.txt', '\ufeffa\r\nb\r\n');
  work.write('latin.txt', Buffer.from('café', 'latin1'));
  work.write('twice.txt', 'x x');
  const { results } = await perform(place, [
    edit('dos.txt', 'a\nb', 'a\nc\nb'),
    edit('latin.txt', 'caf', 'x'),
    edit('twice.txt', 'x', 'y'),
  ]);
  expect(work.read('dos.txt')).toBe('\ufeffa\r\nc\r\nb\r\n');
  expect(readFileSync(work.at('latin.txt'), 'latin1')).toBe('café');
  expect(results.slice(1)).toEqual([
    expect.stringContaining('not UTF-8'),
    expect.stringContaining('more than once'),
  ]);
});

test('a long file comes in parts that join up, and all reading together is bounded', async () => {
  const place = scratch();
  place.work.write(
    'long.txt',
    Array.from({ length: 20_000 }, (_, n) => `line ${n + 1}`).join('\n'),
  );
  const { results } = await perform(place, Array(40).fill(read('long.txt')));
  const [, last, next] = /line (\d+)\n\[Cut here. Go on with "offset": (\d+)\]$/.exec(results[0]);
  expect(Number(next)).toBe(Number(last) + 1);
  expect([results[20], results[39]]).toEqual([
    expect.stringContaining('Nothing more'),
    expect.stringContaining('at most 32'),
  ]);
});
