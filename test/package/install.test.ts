// @module-tag posix
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { manual, onSave, scratch } from '../support/scratch';

const PROGRAM = `import { createHookHost, type HookInput, type PreToolUseHookInput } from 'agent-hooks';

const toolOf = (event: HookInput): string => (event.hook_event_name === 'PreToolUse' ? event.tool_use_id : '');
// @ts-expect-error The types are real ones.
const wrong: PreToolUseHookInput['tool_name'] = 1;
const host = await createHookHost({ workspace: '.' });
console.log((await host.emit({ hook_event_name: 'PreToolUse', tool_name: 'Bash' })).reason);
await host.dispose();
`;

const run = (folder, program, args, env = {}) =>
  execFileSync(program, args, {
    cwd: folder.path,
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, ...env },
  });

/** A repository with the files that git knows, as they are now. */
function copyOfProject(root) {
  const copy = root.child('project');
  const files = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard'], {
    encoding: 'utf8',
  });
  for (const file of files.split('\n').filter(existsSync)) cpSync(file, copy.at(file));
  copy.init().git('add', '.');
  copy.git('commit', '--quiet', '--message', 'All');
  return copy;
}

const SOURCES = {
  'npm pack'(root) {
    const [{ filename, files, size }] = JSON.parse(
      execFileSync('npm', ['pack', '--json', '--pack-destination', root.path], {
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    );
    expect(
      files.map(({ path }) => path).filter((path) => /^(src|test|bench|docs)\/|\.map$/.test(path)),
    ).toEqual([]);
    expect(size).toBeLessThan(2_750_000);
    return root.at(filename);
  },
  'a git URL': (root) => `git+file://${copyOfProject(root).path}`,
};

test.each(Object.entries(SOURCES))(
  'installed from %s, the CLI runs a hook and the bench, and a TypeScript program uses the library',
  { timeout: 600_000 },
  (_name, source) => {
    const { root, work, home, state } = scratch([
      manual('hello', { command: 'echo Hello' }),
      onSave('saved', { matcher: 'src/[a-z]+/.*', command: 'touch ran' }),
      { id: 'guard', trigger: 'PreToolUse', command: 'echo No >&2; exit 2' },
    ]);
    work.write('package.json', '{ "private": true }');
    run(work, 'npm', ['install', '--prefer-offline', '--no-audit', source(root)]);
    const env = { HOME: home.path, XDG_STATE_HOME: state.path };
    expect(
      JSON.parse(run(work, 'node_modules/.bin/agent-hooks', ['run', 'hello', '--json'], env)),
    ).toMatchObject([{ output: 'Hello\n' }]);
    const bench = spawnSync(
      'npx',
      ['--no', '--', 'agent-hooks', 'bench', '--samples', '1', '--out', 'bench'],
      {
        cwd: work.path,
        encoding: 'utf8',
        env: { ...process.env, ...env, GITHUB_STEP_SUMMARY: root.at('summary') },
      },
    );
    // A busy machine may break a budget.
    expect([0, 1], bench.stderr).toContain(bench.status);
    expect(JSON.parse(work.read('bench.json')).hasPassed).toBe(bench.status === 0);
    expect(root.read('summary')).toContain('Enqueued, engine up, 1 match');
    expect(work.has('ran')).toBe(false);
    expect(work.read('node_modules/agent-hooks/dist/NOTICES.txt')).toMatch(
      /^piscina [^]*^re2-wasm /m,
    );
    expect(
      work
        .child('node_modules')
        .list()
        .filter((name) => /^[^./]+$/.test(name)),
    ).toEqual(['agent-hooks']);

    work.write('main.mts', PROGRAM);
    run(work, resolve('node_modules/.bin/tsc'), [
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      'main.mts',
    ]);
    expect(run(work, process.execPath, ['main.mjs'], env)).toBe('No\n');
  },
);
