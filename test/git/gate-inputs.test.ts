// @module-tag posix
import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import { commitGate } from '../support/commit-place';
import { startHost } from '../support/host';
import { gate, onCommit, onSave, scratch, toolCall } from '../support/scratch';

const PRE_COMMIT = { hook_event_name: 'GitPreCommit' };
const LIST = `printf '%s\\n' \${files} >> ../files`;

async function staged(hooks, names) {
  const place = scratch();
  place.work.init().write('.git/info/exclude', '.kiro\n');
  const subject = await startHost(hooks, {}, place);
  for (const name of names) subject.work.write(name, 'text\n');
  subject.work.git('add', '--all');
  return subject;
}

describe('${files}', () => {
  test("holds what the hook's files match, and the event keeps them all", async () => {
    const keys = { files: ['*.js', '!skip.js'], command: `${LIST}; cat >> ../events` };
    const { root, work, emit, settled } = await staged(
      [commitGate('before', keys), onCommit('after', keys), gate('tool', keys)],
      ['a.js', 'b.md', 'skip.js'],
    );
    const files = ['a.js', 'b.md', 'skip.js'].map(work.at);
    await emit(PRE_COMMIT);
    await emit(toolCall('Edit', { files }));
    await emit({ hook_event_name: 'GitCommit', repository_root: work.path, files });
    await settled();
    expect(root.lines('files')).toEqual(Array(3).fill(work.at('a.js')));
    expect(root.lines('events').map((line) => JSON.parse(line).files)).toEqual(
      Array(3).fill(files),
    );
  });

  test('holds the file that a person runs a hook on, whatever its files say', async () => {
    const { root, work, run } = await startHost([onSave('it', { files: '*.js', command: LIST })]);
    await run('it', 'a.md');
    expect(root.lines('files')).toEqual([work.at('a.md')]);
  });

  test('6,000 files reach a shell string and an array, and a block in one call stands', async () => {
    const names = Array.from({ length: 6000 }, (_unset, n) => `src/a long name/é ${1e4 + n}.js`);
    const script =
      'printf "%s\\n" "$@" >> ../array; case $1 in *10000.js) echo First; exit 1; esac';
    const { root, work, emit } = await staged(
      [
        commitGate('string', { command: `${LIST}; echo >> ../calls; : "\${files}"` }),
        commitGate('array', { command: ['sh', 'list.sh', '--file=${files}'], files: '*.js' }),
      ],
      names,
    );
    work.write('list.sh', script);
    expect(await emit(PRE_COMMIT)).toEqual({
      decision: 'block',
      reason: 'The hook "array" blocked the commit.\nFirst',
    });
    expect(root.lines('files')).toEqual(names.map(work.at));
    expect(root.lines('array')).toEqual(names.map((name) => `--file=${work.at(name)}`));
    expect(root.read('calls').length).toBeLessThan(12);
  });

  test('a deletion runs the gate, but no command that takes the files', async () => {
    const { root, work, emit } = await staged(
      [
        commitGate('types', { files: '*.js', command: 'cat > ../event' }),
        commitGate('lint', { files: '*.js', command: 'false ${files}' }),
        commitGate('array', { command: ['false', '${files}'] }),
        commitGate('docs', { files: '*.md', command: 'false' }),
      ],
      ['a.js'],
    );
    work.git('commit', '-m', 'One');
    work.git('rm', '--cached', 'a.js');
    expect(await emit(PRE_COMMIT)).toEqual({});
    expect(JSON.parse(root.read('event'))).toMatchObject({
      files: [],
      deleted_files: [work.at('a.js')],
    });
  });

  test('links and submodules are left out', async () => {
    const { root, work, emit } = await staged([commitGate('it', { command: LIST })], ['a.js']);
    symlinkSync('a.js', work.at('link.js'));
    work.child('inner').init().commit('One');
    work.git('add', '--all');
    expect(await emit(PRE_COMMIT)).toEqual({});
    expect(root.lines('files')).toEqual([work.at('a.js')]);
  });

  test.each([
    [{ command: LIST }, true],
    [{ command: ['cat', '${files}'] }, true],
    [{ module: 'check.mjs' }, true],
    [{ command: LIST, files: '*.md' }, false],
    [{ command: `grep -F 'caf\\udce9.js'` }, false],
  ])('a name that is not UTF-8, for %j', async (keys, isRefused) => {
    const { work, emit } = await staged([commitGate('it', keys)], ['a.md']);
    work.write('check.mjs', 'export default () => {};');
    writeFileSync(Buffer.concat([work.at('caf'), [0xe9], '.js'].map((it) => Buffer.from(it))), '');
    work.git('add', '--all');
    const reason = expect.stringContaining('caf\\351.js is not UTF-8');
    expect(await emit(PRE_COMMIT)).toEqual(isRefused ? { decision: 'block', reason } : {});
  });
});

test.each([['GitPreCommit'], ['GitCommit'], ['FileSave', '--file', 'é.js']])(
  '${diff} spells é.js as it is on %s',
  async (trigger, ...args) => {
    const keys = { trigger, prompt: '${diff}' };
    const place = scratch([(args.length > 0 ? onSave : onCommit)('it', keys)]);
    place.work.init().commit('One', 'é.js');
    place.work.write('é.js', 'two');
    place.work.git('add', 'é.js');
    expect((await cli(place, ['explain', trigger, ...args])).stdout).toContain('+++ b/é.js');
  },
);

test("a gate in a package finds that package's tools first, then those above it", async () => {
  const keys = { cwd: 'packages/web', command: 'own ${files} && between && top' };
  const { root, work, emit } = await staged([commitGate('web', keys)], ['packages/web/a.js']);
  const tools = { 'packages/web': ['own'], packages: ['between'], '.': ['own', 'top'] };
  for (const [folder, names] of Object.entries(tools)) {
    const script = `#!/bin/sh\n{ echo ${folder}; cat /dev/null "$@"; } >> '${root.at('ran')}'`;
    for (const name of names)
      chmodSync(work.write(`${folder}/node_modules/.bin/${name}`, script), 0o755);
  }
  expect(await emit(PRE_COMMIT)).toEqual({});
  expect(root.lines('ran')).toEqual(['packages/web', 'text', 'packages', '.']);
});

test("a global hook that runs in a package gets none of the repository's tools", async () => {
  const place = scratch();
  const work = place.home.child('project').init();
  chmodSync(work.write('node_modules/.bin/true', '#!/bin/sh\nexit 1'), 0o755);
  place.home.writeHooks([
    commitGate('it', { cwd: '${workspaceFolder}', command: ['env', 'true'] }),
  ]);
  const { emit, runs } = await startHost(undefined, {}, { ...place, work });
  expect([await emit(PRE_COMMIT), runs.length]).toEqual([{}, 1]);
});
