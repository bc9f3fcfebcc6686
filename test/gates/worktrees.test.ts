// @module-tag posix
import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startHost } from '../support/host';
import { bash, gate, says, scratch, toolCall } from '../support/scratch';

const schema = gate('schema', { files: 'db/schema/**', ...says({ decision: 'block' }) });

/** `inner` is the workspace's path in the repository. */
async function withWorktree(path, hooks, inner = '.') {
  const place = scratch();
  const top = place.work.init();
  top.commit('One', `${inner}/db/schema/a.sql`);
  top.git('worktree', 'add', '-b', 'feature', path);
  const work = top.child(inner);
  const subject = await startHost(hooks, {}, { ...place, work });
  return { ...subject, tree: top.child(path).child(inner) };
}

describe.each(['.claude/worktrees/x', '../beside it'])('an agent in the worktree %s', (path) => {
  test.each(['.', 'packages/app'])(
    'meets guards on its own paths, for the folder %s',
    async (inner) => {
      const own = gate('own', { files: '.claude/**', ...says({ decision: 'ask' }) });
      const { emit, work, tree } = await withWorktree(path, [schema, own], inner);
      const write = async (file_path, cwd) =>
        (await emit(toolCall('Write', { file_path }, { cwd }))).decision;
      expect([
        await write('db/schema/new/b.sql', tree.path),
        await write('schema/a.sql', tree.at('db')),
        await write(tree.at('db/schema/a.sql'), work.path),
        await write(work.at('db/schema/a.sql'), tree.path),
        await write('.claude/settings.json', tree.path),
        await write('db/seed.sql', tree.path),
      ]).toEqual(['block', 'block', 'block', 'block', 'ask', undefined]);
    },
  );

  test('has its own work judged by Stop gates, whose scripts need not be committed', async () => {
    const { emit, tree, work } = await withWorktree(path, [
      gate('script', { trigger: 'Stop', command: 'sh .kiro/test.sh' }),
      gate('module', { trigger: 'Stop', module: '.kiro/test.mjs' }),
    ]);
    work.write('.kiro/test.sh', '[ ! -e broken-a ] || { pwd >&2; exit 2; }');
    work.write(
      '.kiro/test.mjs',
      `import { existsSync } from 'node:fs';
       export default () => existsSync('broken-b') ? { decision: 'block', reason: process.cwd() } : {};`,
    );
    const stop = ({ path: cwd }) => emit({ hook_event_name: 'Stop', cwd });
    for (const name of ['broken-a', 'broken-b']) {
      tree.write(name);
      expect([await stop(tree), await stop(work)]).toEqual([
        { decision: 'block', reason: tree.path },
        {},
      ]);
      tree.remove(name);
    }
  });

  test('gets its paths and its branch, and its runs are in the folder’s history', async () => {
    const { emit, tree, work, history } = await withWorktree(path, [
      gate('says', {
        when: { branches: 'feature' },
        additionalContext: '${workspaceFolder} ${relativeFile} ${branch}',
      }),
    ]);
    const edit = (cwd) => emit(toolCall('Edit', { file_path: 'db/a' }, { cwd }));
    expect(await edit(tree.path)).toEqual({ additionalContext: `${tree.path} db/a feature` });
    expect(await edit(work.path)).toEqual({});
    expect(history()).toMatchObject([{ hook: 'says', workspaceFolder: work.path }]);
  });
});

test('a repository inside a worktree is part of it, and another repository is none', async () => {
  const where = gate('where', { additionalContext: '${workspaceFolder}' });
  const { emit, tree, root, work } = await withWorktree('../tree', [where]);
  const folderFrom = async ({ path }) => (await emit(bash('ls', { cwd: path }))).additionalContext;
  expect(await folderFrom(tree.child('vendor/lib').init())).toBe(tree.path);
  expect(await folderFrom(root.child('other').init())).toBe(work.path);
});

test('a worktree is known when the editor opened the folder through a link', async () => {
  const place = scratch([schema]);
  place.work.init().commit('One');
  place.work.git('worktree', 'add', '.claude/worktrees/x');
  symlinkSync(place.work.path, place.root.at('link'));
  const { emit } = await startHost(undefined, { folders: [place.root.at('link')] }, place);
  const cwd = place.work.at('.claude/worktrees/x');
  expect((await emit(toolCall('Write', { file_path: 'db/schema/a' }, { cwd }))).decision).toBe(
    'block',
  );
});
