// @module-tag posix
import { expect, test } from 'vitest';
import { shell, watchDisk } from '../../support/disk-watch';
import { scratch } from '../../support/scratch';

const FILES = ['pkg/out/deep/old', 'pkg/old.log'];
const RULES = String.raw`printf 'out/\n*.log\n'`;
const isRule = (line) => line.endsWith('.gitignore');

async function watching(setup, folder = '.') {
  const { work } = scratch();
  for (const name of FILES) work.write(name, 'old');
  await shell(work, `git init -q; ${setup}`);
  const watch = await watchDisk(work.child(folder));
  let edits = 0;
  const changes = async () => (await watch.changes()).filter((line) => !isRule(line));
  const edit = () => {
    for (const name of FILES) work.write(name, `edit ${++edits}`);
    return changes();
  };
  return { work, seen: watch.seen, changes, edit };
}

const BOTH = FILES.map((name) => `FileChange ${name}`).sort();

test.each([
  ['a .gitignore', `${RULES} > .gitignore`, ': > .gitignore'],
  ['a nested .gitignore', `${RULES} > pkg/.gitignore`, 'rm pkg/.gitignore'],
  [
    'a negation further down',
    `${RULES} > .gitignore; rm -f pkg/.gitignore`,
    String.raw`printf '!out/\n!*.log\n' > pkg/.gitignore`,
  ],
  ['info/exclude', `${RULES} > .git/info/exclude`, ': > .git/info/exclude'],
  ['core.excludesFile', `git config core.excludesFile ../list; ${RULES} > ../list`, ': > ../list'],
  [
    'the setting core.excludesFile',
    `${RULES} > ../list; git config core.excludesFile ../list`,
    'git config --unset core.excludesFile',
  ],
])('%s counts from the moment that it changes, both ways', async (_name, ignore, unignore) => {
  const { work, changes, edit } = await watching(ignore);
  for (let round = 0; round < 2; round++) {
    expect(await edit()).toEqual([]);
    await shell(work, unignore);
    expect(await changes()).toEqual([]);
    expect(await edit()).toEqual(BOTH);
    await shell(work, ignore);
    expect(await changes()).toEqual([]);
  }
});

test('a rule above the watched folder counts too', async () => {
  const { work, edit } = await watching(`${RULES} > .gitignore`, 'pkg');
  expect(await edit()).toEqual([]);
  work.write('.gitignore');
  expect(await edit()).toEqual(['FileChange old.log', 'FileChange out/deep/old']);
});

test('what changes right after a rule has gone is found with no other event', async () => {
  const { work, seen } = await watching(`${RULES} > .git/info/exclude`);
  work.write('.git/info/exclude');
  work.write('pkg/out/new', 'new');
  await expect.poll(() => seen).toContain('FileCreate pkg/out/new');
});

test('a tracked file is never ignored, and its neighbours still are', async () => {
  const { work, edit, seen, changes } = await watching(`${RULES} > .gitignore; git add -f pkg`);
  work.write('pkg/out/deep/new', 'new');
  expect(await edit()).toEqual(BOTH);
  work.git('rm', '-rf', '--cached', 'pkg');
  expect(await edit()).toEqual([]);
  work.git('add', '-f', ...FILES);
  for (const name of FILES) work.write(name, 'tracked again');
  await expect.poll(() => seen.length).toBe(2);
  expect(await changes()).toEqual(BOTH);
});

test('a repository inside has its own rules', async () => {
  const { work, edit } = await watching(`echo '*.log' > .gitignore`);
  await shell(work, 'git init -q pkg; echo out > pkg/.git/info/exclude');
  expect(await edit()).toEqual(['FileChange pkg/old.log']);
});

test('without a repository, a .gitignore is followed as well', async () => {
  const { work, edit } = await watching(`rm -rf .git; ${RULES} > .gitignore`);
  expect(await edit()).toEqual([]);
  work.write('.gitignore', '# nothing');
  expect(await edit()).toEqual(BOTH);
});
