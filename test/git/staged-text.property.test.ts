// @module-tag linux
// @module-tag slow
import { chmodSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { commitGate, commitPlace, textsAside, treeOf } from '../support/commit-place';
import { expectGone, kill } from '../support/processes';
import { until } from '../support/scratch';
import { search } from '../support/search';

/**
 * Loaded into the engine, or into the client that holds one. It counts the calls that change the disk, and just before the one that
 * the file `fuse` names it kills the engine, or everything. So a seed also fixes the moment of a kill.
 */
const FUSE = `
const fs = require('node:fs');
const fuse = __dirname + '/fuse';
if (/(engine|dispatch)\\.js$/.test(process.argv[1]) && require('node:worker_threads').isMainThread)
  for (const name of ['rename', 'link', 'symlink', 'copyFile', 'writeFile', 'rm', 'rmdir']) {
    const real = fs.promises[name];
    fs.promises[name] = (...args) => {
      if (!fs.existsSync(fuse)) return real(...args);
      const { left, group } = JSON.parse(fs.readFileSync(fuse, 'utf8'));
      fs.writeFileSync(fuse, JSON.stringify({ left: left - 1, group }));
      if (left > 0) return real(...args);
      fs.renameSync(fuse, __dirname + '/blown');
      for (const pid of group ? [process.ppid, -group] : []) process.kill(pid, 'SIGKILL');
      process.kill(process.pid, 'SIGKILL');
    };
  }`;

const line = fc.nat(7);
const file = fc.record({
  kind: fc.constantFrom('text', 'text', 'crlf', 'binary'),
  isInHead: fc.boolean(),
  /** The line that is staged, and that the fixer will want to change. */
  staged: fc.option(line, { freq: 4 }),
  unstaged: fc.oneof(
    { weight: 3, arbitrary: line },
    { weight: 2, arbitrary: fc.constantFrom('none', 'delete', 'chmod', 'link') },
  ),
});
const scenario = fc.record({
  files: fc.array(file, { minLength: 2, maxLength: 5 }),
  fixer: fc.constantFrom('none', 'replaces', 'replaces', 'rewrites', 'empties, and fails'),
  blocks: fc.boolean(),
  fault: fc.oneof(
    { weight: 2, arbitrary: fc.constant({}) },
    { weight: 2, arbitrary: fc.record({ signal: fc.constantFrom('SIGINT', 'SIGKILL') }) },
    {
      weight: 2,
      arbitrary: fc.record({ victims: fc.constantFrom('hosts', 'engines', 'clients') }),
    },
    { weight: 6, arbitrary: fc.record({ step: fc.nat(30), killsAll: fc.boolean() }) },
  ),
});

const FIXERS = {
  none: 'true',
  replaces: 'sed -i s/ugly/neat/ "$@"',
  rewrites: 'for f; do sed s/ugly/neat/ "$f" > ../draft; cat ../draft > "$f"; done',
  'empties, and fails': 'for f; do : > "$f"; done; false',
};

function textOf(kind, edits) {
  const lines = Array.from({ length: 8 }, (_unset, n) => edits[n] ?? `line ${n}`);
  return lines.join(kind === 'crlf' ? '\r\n' : '\n') + (kind === 'binary' ? '\0' : '\n');
}

/** Returns the names, as `treeOf` has them, of the files with unstaged work. */
function arrange({ work, base, stage }, files) {
  const named = files.map((it, n) => ({ ...it, name: `folder ${n % 2}/${n}.${it.kind}` }));
  work.git('rm', '-rqf', '--ignore-unmatch', '.');
  for (const folder of ['folder 0', 'folder 1']) work.remove(folder);
  const inHead = named.filter(({ isInHead }) => isInHead);
  base(Object.fromEntries(inHead.map(({ name, kind }) => [name, textOf(kind, {})])));
  stage('always', 'staged');
  return named.flatMap(({ name, kind, isInHead, staged, unstaged }) => {
    const edits = staged === null ? {} : { [staged]: 'ugly' };
    if (staged !== null) stage(name, textOf(kind, edits));
    if (staged === null && !isInHead) {
      work.write(name, 'mine');
      work.git('add', '--intent-to-add', name);
    } else if (unstaged === 'none') return [];
    else if (unstaged === 'chmod') chmodSync(work.at(name), 0o755);
    else if (typeof unstaged === 'number')
      work.write(name, textOf(kind, { ...edits, [unstaged]: 'mine' }));
    else work.remove(name);
    if (unstaged === 'link' && !work.has(name)) symlinkSync('mine', work.at(name));
    return `/${name}`;
  });
}

test.each([
  ['with a host', [commitGate('later', { command: 'true', background: true })]],
  ['with none', []],
])(
  'no byte of unstaged work is lost or committed, %s',
  { timeout: 600_000 },
  async (_how, more) => {
    const place = await commitPlace([
      ...more,
      commitGate('fix', { command: 'sh ../fixer ${files}', stageFixes: true }),
      commitGate('judge', {
        command: `if grep -rq mine folder*; then touch ../saw; fi; touch ../in; ${until('../go')}; test ! -e ../block`,
      }),
    ]);
    const { root, work, env, engines } = place;
    env.NODE_OPTIONS = `--require=${root.write('fuse.cjs', FUSE)}`;
    work.write('.git/info/attributes', '*.crlf eol=crlf\n');
    const met = new Set();

    const property = fc.asyncProperty(scenario, async ({ files, fixer, blocks, fault }) => {
      for (const name of ['in', 'go', 'block', 'saw', 'blown']) root.remove(name);
      work.remove('.git/agent-hooks-aside');
      const mine = arrange(place, files);
      const before = treeOf(work);
      const entries = () => work.git('ls-files', '--stage').replace(/ \w{40} /g, '');
      const [index, head] = [entries(), work.git('rev-parse', 'HEAD')];
      root.write('fixer', FIXERS[fixer]);
      if (blocks) root.write('block');

      const git = place.startCommit();
      let isOver = false;
      void git.done.then(() => (isOver = true));
      const { step, killsAll, signal, victims } = fault;
      if (step !== undefined)
        root.write('fuse', JSON.stringify({ left: step, group: killsAll && git.child.pid }));
      await expect.poll(() => isOver || root.has('in')).toBe(true);
      const struck = victims && !isOver ? place[victims]() : [];
      for (const pid of struck) kill(pid);
      if (signal) git.signal(signal);
      root.write('go');
      const { code } = await git.done;
      root.remove('fuse');
      if (struck.length > 0) await expectGone(struck);
      const claims = () => work.list().filter((name) => name.includes('/claim_'));
      if (more.length === 0) {
        // The host that a killed commit leaves behind ends by itself, once the work is back.
        await expect.poll(() => [...place.clients(), ...place.hosts()]).toEqual([]);
      } else if (root.has('blown') && killsAll) {
        await expect.poll(engines).toEqual([]);
        await cli(place, ['list']);
      } else await expect.poll(claims).toEqual([]);

      // A fix may have joined the work, unless the gates are known not to have passed.
      const isExact = code === 1 && !root.has('blown') && struck.length === 0;
      const plain = (text) => (isExact ? text : text?.replaceAll('neat', 'ugly'));
      const after = treeOf(work);
      expect(mine.map((name) => plain(after[name]))).toEqual(mine.map((name) => before[name]));
      expect(root.has('saw')).toBe(false);
      expect(work.git('diff', '--cached', '--text', head)).not.toContain('mine');
      expect(work.git('diff', '--text', head, 'HEAD')).not.toContain('mine');
      expect(entries()).toBe(index);
      if (code === 0 && fixer !== 'none')
        expect(work.git('diff', '--text', head, 'HEAD')).not.toContain('ugly');
      if (!root.has('blown')) expect(textsAside(work).join()).not.toContain('mine');
      met.add(root.has('blown') ? `blown ${killsAll}` : code);
    });
    await fc.assert(property, { ...search(30, 11), endOnFailure: true });
    expect(met).toEqual(new Set([0, 1, null, 'blown true', 'blown false']));
  },
);
