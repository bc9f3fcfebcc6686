// @module-tag linux
// @module-tag slow
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  mkdtempSync,
  openSync,
  renameSync,
  statSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cli } from '../support/cli';
import { commitGate, commitPlace, textsAside } from '../support/commit-place';
import { folderAt } from '../support/folder';
import { startHost } from '../support/host';
import { until } from '../support/scratch';

const lines = (...words) => `${words.join('\n.\n')}\n`;
const PAUSE = `echo >> ~/../in; ${until('~/../go')}`;
const pause = commitGate('pause', { command: PAUSE });
const JUDGE = '! grep -l bad ${files}';
const judge = commitGate('judge', { command: JUDGE });
const FIX = 'sed -i s/ugly/neat/ ${files}';
const IN_PLACE = 'for f in ${files}; do sed s/ugly/neat/ "$f" > ../d; cat ../d > "$f"; done';
const fixer = (command = FIX, id = 'fix') => commitGate(id, { command, stageFixes: true });

describe.each([true, false])('with a host: %s', (hasHost) => {
  async function placeWith(hooks) {
    const place = await commitPlace(hooks);
    if (hasHost) await startHost(undefined, place.hostOptions, place);
    /** Does `act` while a gate of this git command pauses. */
    async function during(act, args = ['commit', '-m', 'Change'], folder = place.work) {
      const { done } = place.startGit(args, folder);
      await expect.poll(() => place.root.has('in')).toBe(true);
      await act();
      place.root.write('go');
      return done;
    }
    return { ...place, during };
  }

  describe('a program is still writing a file when the gates end', () => {
    const [STAGED, OWN] = [lines('one', 'two', 'three'), lines('mine', 'two', 'three')];
    const WRITTEN = lines('one', 'two', 'three', 'four');

    test.each([
      ['nothing', 0],
      ['a line', 4],
      ['half of a line', 8],
    ])('after %s: the unstaged work is whole, and the write is kept', async (_name, bytes) => {
      const { work, base, stage, during } = await placeWith([pause]);
      base({ a: 'zero' });
      stage('a', STAGED, OWN);
      let file;
      const { code, output } = await during(() => {
        file = openSync(work.at('a'), 'w');
        writeSync(file, WRITTEN.slice(0, bytes));
      });
      writeSync(file, WRITTEN.slice(bytes));
      closeSync(file);
      expect([code, work.read('a'), textsAside(work)]).toEqual([0, OWN, [WRITTEN]]);
      expect(output).toContain('the changed version is kept');
      expect(work.git('show', 'HEAD:a')).toBe(STAGED.trim());
    });

    test('a fix is not written into the half that is there', async () => {
      const { work, base, stage, commit } = await placeWith([fixer('sed -i s/one/first/ a')]);
      base({ a: 'zero' });
      stage('a', STAGED);
      const file = openSync(work.at('a'), 'w');
      writeSync(file, WRITTEN.slice(0, 10));
      const { code } = await commit();
      writeSync(file, WRITTEN.slice(10));
      closeSync(file);
      expect([code, work.read('a')]).toEqual([0, WRITTEN]);
    });
  });

  describe('bad text is staged, and the mended file is saved', () => {
    const [BAD, MENDED] = [lines('bad', 'one'), lines('good', 'one')];
    const late = commitGate('judge', { command: `${PAUSE}; ${JUDGE}` });

    test.each([
      ['during an earlier gate', [pause, judge], []],
      ['during the last gate', [late], []],
      ['during a fixer', [fixer(`${PAUSE}; ${FIX}`), judge], []],
      [
        'during gates that run side by side',
        [pause, late].map((it) => ({ ...it, parallel: true })),
        [],
      ],
      ['in commit -a', [pause, judge], ['-a']],
      ['in commit FILE', [late], ['a']],
    ])('%s: the staged text is judged, and the save stays', async (_name, hooks, args) => {
      const { work, base, stage, during } = await placeWith(hooks);
      base({ a: 'one' });
      stage('a', BAD);
      expect(await during(() => work.write('a', MENDED), ['commit', '-m', 'A', ...args])).toEqual({
        code: 1,
        output: expect.stringContaining('"judge" blocked'),
      });
      expect([work.read('a'), work.git('show', ':a')]).toEqual([MENDED, BAD.trim()]);
      expect(work.has('.git/agent-hooks-aside')).toBe(false);
    });

    test('over a file whose work is aside', async () => {
      const { work, stage, during } = await placeWith([pause, judge]);
      stage('a', BAD, lines('bad', 'mine'));
      expect((await during(() => work.write('a', MENDED))).code).toBe(1);
      expect([work.read('a'), textsAside(work)]).toEqual([lines('good', 'mine'), []]);
    });

    test('in a merge', async () => {
      const { work, base, during } = await placeWith([late]);
      base({ a: 'one' });
      work.git('checkout', '-qb', 'side');
      base({ a: BAD });
      work.git('checkout', '-q', 'main');
      const merge = ['merge', '--no-ff', '--no-edit', 'side'];
      expect((await during(() => work.write('a', MENDED), merge)).output).toContain(
        '"judge" blocked',
      );
      expect([work.read('a'), work.git('show', 'HEAD:a')]).toEqual([MENDED, 'one']);
    });

    test('and taken back before the gate ends', async () => {
      const seen = commitGate('judge', {
        command: `${PAUSE}; cat a > ../seen; touch ../read; ${until('../end')}; ! grep bad ../seen`,
      });
      const { root, work, stage, during } = await placeWith([seen]);
      stage('a', BAD);
      const done = during(() => work.write('a', MENDED));
      await expect.poll(() => root.has('read')).toBe(true);
      work.write('a', BAD);
      root.write('end');
      expect((await done).code).toBe(1);
    });
  });

  test.each([
    ['before it reads', `${PAUSE}; ${FIX}`, lines('ugly', 'bad'), undefined],
    ['after it wrote', `${IN_PLACE}; ${PAUSE}`, lines('neat', 'bad'), undefined],
    [
      'to a partly staged file',
      `${PAUSE}; ${FIX}`,
      lines('ugly', 'bad'),
      lines('ugly', 'one', 'x'),
    ],
  ])('a save during a fixer, %s, is not staged with the fix', async (_name, fix, saved, mine) => {
    const { work, stage, during } = await placeWith([judge, fixer(fix)]);
    stage('a', lines('ugly', 'one'), mine);
    expect((await during(() => work.write('a', saved))).code).toBe(0);
    expect([work.git('show', 'HEAD:a'), work.read('a'), textsAside(work)]).toEqual([
      lines('neat', 'one').trim(),
      mine ? lines('neat', 'bad', 'x') : lines('neat', 'bad'),
      [],
    ]);
  });

  test.each([
    ['the layout', lines('ugly', '  x = 1')],
    ['a number', lines('ugly', 'x = 2')],
    ['the line ends', lines('ugly', 'x = 1').replaceAll('\n', '\r\n')],
  ])('nor is a save that changes only %s', async (_name, saved) => {
    const tidy = `${PAUSE}; sed -i -E 's/(ugly|[0-9])(\\r?)$/\\1;\\2/' \${files}`;
    const { work, stage, during } = await placeWith([fixer(tidy)]);
    stage('a', lines('ugly', 'x = 1'));
    expect((await during(() => work.write('a', saved))).code).toBe(0);
    // The save and the fix are on the same line, so the working file may be left without the fix.
    expect([work.git('show', 'HEAD:a'), work.read('a').replaceAll(';', '')]).toEqual([
      lines('ugly;', 'x = 1;').trim(),
      saved,
    ]);
  });

  test("nor is a save in the fixer's second run", async () => {
    const second = `[ -e ../once ] && { ${PAUSE}; }; touch ../once; ${FIX}`;
    const { work, stage, during } = await placeWith([fixer(second)]);
    stage('a', lines('ugly', 'one'));
    expect((await during(() => work.write('a', lines('ugly', '  one')))).code).toBe(0);
    expect([work.git('show', 'HEAD:a'), work.read('a')]).toEqual([
      lines('neat', 'one').trim(),
      lines('neat', '  one'),
    ]);
  });

  test('nor is a save just as the fix is being staged', async () => {
    const { root, work, env, stage, during, commit } = await placeWith([fixer()]);
    const git = `#!/bin/sh\ncase $* in *update-index*) ${PAUSE};; esac\nPATH=\${PATH#*slow-git:}; exec git "$@"`;
    chmodSync(root.write('slow-git/git', git), 0o755);
    const hook = work.read('.git/hooks/pre-commit');
    work.write(
      '.git/hooks/pre-commit',
      hook.replace('\n', `\nPATH=${root.at('slow-git')}:${env.PATH}\n`),
    );
    stage('a', lines('ugly', 'one'));
    expect(await during(() => work.write('a', lines('neat', 'mine')))).toEqual({
      code: 1,
      output: expect.stringContaining('a changed at that very moment'),
    });
    expect((await commit()).code).toBe(0);
    expect([work.git('show', 'HEAD:a'), work.read('a')]).toEqual([
      lines('neat', 'one').trim(),
      lines('neat', 'mine'),
    ]);
  });

  test.each([
    ['a', 'bad', 1],
    ['new', 'bad', 1],
    ['new', 'good', 0],
  ])('all gates judge a "git add %s" of %s text from elsewhere', async (name, text, code) => {
    const { work, base, stage, during } = await placeWith([judge, pause]);
    base({ b: 'one' });
    stage('a', 'good');
    work.write('b', 'mine');
    expect((await during(() => stage(name, text))).code).toBe(code);
    expect([work.git('show', `:${name}`), work.read(name), work.read('b')]).toEqual([
      text,
      text,
      'mine',
    ]);
  });

  test('a staged file that is deleted with its folder is judged, and stays deleted', async () => {
    const { work, stage, during } = await placeWith([pause, judge]);
    stage('deep/a', 'bad');
    expect((await during(() => work.remove('deep'))).output).toContain('"judge" blocked');
    expect([work.has('deep'), work.has('.git/agent-hooks-aside')]).toEqual([false, false]);
  });

  test('a save that has gone aside is back after a kill in the second run', async () => {
    const again = commitGate('again', {
      command: `${PAUSE}; [ -e ../once ] && touch ../twice && sleep 60; touch ../once`,
    });
    const { root, work, stage, startCommit } = await placeWith([again]);
    stage('a', 'staged');
    const git = startCommit();
    await expect.poll(() => root.has('in')).toBe(true);
    work.write('a', 'saved');
    root.write('go');
    await expect.poll(() => root.has('twice')).toBe(true);
    expect(work.read('a')).toBe('staged');
    git.signal('SIGKILL');
    await expect.poll(() => work.has('.git/agent-hooks-aside')).toBe(false);
    expect(work.read('a')).toBe('saved');
  });

  test('a file that changes under every run blocks the commit, and keeps each change', async () => {
    const edit = 'echo x >> ../n; sed -i "$(wc -l < ../n)s/one/mine/" a';
    const { work, stage, commit } = await placeWith([commitGate('edit', { command: edit })]);
    stage('a', 'one a\none b\none c\n');
    expect(await commit()).toEqual({ code: 1, output: expect.stringContaining('a kept changing') });
    expect([work.read('a'), textsAside(work)]).toEqual(['mine a\nmine b\nmine c\n', []]);
  });

  describe.each([
    tmpdir(),
    ...(existsSync('/dev/shm') && statSync('/dev/shm').dev !== statSync(tmpdir()).dev
      ? ['/dev/shm']
      : []),
  ])('a file that is open for appending, in a worktree below %s', (parent) => {
    test.each([
      ['unstaged work', [pause], 'mine\n', 'ugly'],
      ['unstaged work and a fix', [fixer(), pause], 'mine\n', 'neat'],
      ['nothing unstaged', [pause], '', 'ugly'],
      ['a fixer that replaces it', [fixer(), pause], '', 'neat'],
      ['a fixer that writes into it', [fixer(IN_PLACE), pause], '', 'neat'],
    ])('stays that file, with %s', async (_name, hooks, unstaged, word) => {
      const place = await placeWith(hooks);
      place.base({ log: 'one\n' });
      const holder = folderAt(mkdtempSync(`${parent}/agent-hooks-`));
      onTestFinished(() => holder.remove());
      const work = holder.child('linked');
      place.work.git('worktree', 'add', '-q', work.path);
      work.write('log', 'ugly\n');
      work.git('add', 'log');
      linkSync(work.at('log'), holder.at('twin'));
      const file = openSync(work.at('log'), 'a');
      onTestFinished(() => closeSync(file));
      writeSync(file, unstaged);

      const { code } = await place.during(() => writeSync(file, 'during\n'), undefined, work);
      writeSync(file, 'after\n');
      const whole = `${word}\n${unstaged}during\nafter\n`;
      expect([code, work.git('show', 'HEAD:log')]).toEqual([0, word]);
      expect([work.read('log'), holder.read('twin'), work.list()]).toEqual([
        whole,
        whole,
        ['.git', 'log'],
      ]);
      expect(textsAside(place.work)).toEqual([]);
    });
  });

  test('a log that is opened anew for each line loses none', async () => {
    const { work, base, stage, during } = await placeWith([pause]);
    base({ log: 'one\n' });
    work.write('log', 'one\nbefore\n');
    stage('a', 'good');
    expect((await during(() => appendFileSync(work.at('log'), 'during\n'))).code).toBe(0);
    expect([work.read('log'), textsAside(work)]).toEqual(['one\nbefore\nduring\n', []]);
  });

  test('commit -a under a program that keeps writing loses no line of it', async () => {
    const { root, work, base, commit } = await placeWith([fixer(), judge]);
    base({ log: 'ugly\n' });
    const script = `exec >> log; n=0; until [ -e ../stop ]; do n=$((n + 1)); echo $n; sleep 0.005; done; echo $n > ../count`;
    const writer = spawn('sh', ['-c', script], { cwd: work.path });
    onTestFinished(() => void writer.kill());
    await expect.poll(() => work.lines('log').length).toBeGreaterThan(1);
    const { code } = await commit('-a');
    root.write('stop');
    await once(writer, 'close');
    const numbers = Array.from({ length: Number(root.read('count')) }, (_unset, n) => `${n + 1}`);
    expect([code, work.lines('log')]).toEqual([0, ['neat', ...numbers]]);
  });

  test.each([
    [['--amend'], 0],
    [['--allow-empty'], 0],
    [['-m', '--amend'], 1],
    [[], 1],
  ])('when the fixer undoes the only staged change, commit %j ends with %i', async (args, code) => {
    const { work, base, stage, commit } = await placeWith([fixer()]);
    base({ a: 'neat' });
    stage('a', 'ugly');
    expect((await commit(...args)).code).toBe(code);
    expect([work.git('log', '-1', '--format=%s'), work.git('status', '--short')]).toEqual([
      code === 0 ? 'Change' : 'Base',
      '',
    ]);
  });

  test('and a merge is concluded', async () => {
    const { work, base, commit, startGit } = await placeWith([fixer()]);
    base({ a: 'neat' });
    work.git('checkout', '-qb', 'side');
    base({ a: 'ugly' });
    work.git('checkout', '-q', 'main');
    expect((await startGit(['merge', '--no-ff', 'side']).done).output).toContain(
      'Run "git commit"',
    );
    work.write('a', 'ugly');
    work.git('add', 'a');
    expect((await commit()).code).toBe(0);
    expect(work.git('log', '-1', '--format=%P').split(' ')).toHaveLength(2);
  });
});

describe('a save that the editor reports is not staged with a fix', () => {
  test.each([
    ['though it changes only the layout', `${PAUSE}; sed -i 's/ugly$/ugly;/' a`],
    ['though the fixer writes over it', `sed 's/ugly$/ugly;/' a > ../d; ${PAUSE}; cat ../d > a`],
  ])('%s', async (_name, command) => {
    const place = await commitPlace([fixer(command)]);
    const { root, work, stage, startCommit } = place;
    const { host } = await startHost(undefined, place.hostOptions, place);
    stage('a', lines('ugly', 'one'));
    const { done } = startCommit();
    await expect.poll(() => root.has('in')).toBe(true);
    const saved = lines('ugly', '  one');
    host.personWrote([work.write('a', saved)], saved);
    // The engine takes its host's messages in order.
    await host.ask('redact', []);
    root.write('go');
    expect([(await done).code, work.git('show', 'HEAD:a'), work.read('a')]).toEqual([
      0,
      lines('ugly;', 'one').trim(),
      lines('ugly;', '  one'),
    ]);
  });
});

describe('what is typed into the staged text, after the editor has loaded it, stays in the file', () => {
  const STAGED = 'top\nend\n';

  test.each([
    [
      'where the unstaged work adds lines',
      'TOP\nend\nmine\n',
      ['top\nend\nt0'],
      'TOP\nend\nmine\nt0',
    ],
    [
      'on a line that the unstaged work changes',
      'top mine\nend\n',
      ['top t0\nend\n'],
      'top mine\ntop t0\nend\n',
    ],
    [
      'over two saves',
      'TOP\nend\nmine\n',
      ['top\nend\nt0', 'top\nend\nt0 t1\n'],
      'TOP\nend\nmine\nt0 t1\n',
    ],
    [
      'with a slip mended',
      'TOP\nend\nmine\n',
      ['top\nend\nhello wrld\n', 'top\nend\nhello world!\n'],
      'TOP\nend\nmine\nhello world!\n',
    ],
    [
      'with a reload between two saves',
      undefined,
      ['top first\nend\n', 'top again\nend\n'],
      'top first\ntop again\nend\n',
    ],
  ])('%s', async (_name, unstaged, saves, expected) => {
    const waitsEachRun = `echo >> ../in; n=$(wc -l < ../in); ${until('../go$n')}`;
    const place = await commitPlace([commitGate('wait', { command: waitsEachRun })]);
    const { root, work } = place;
    const { host } = await startHost(undefined, place.hostOptions, place);
    place.stage('a', STAGED, unstaged);
    const { done } = place.startCommit();
    root.write(`go${saves.length + 1}`);
    for (const [run, text] of saves.entries()) {
      await expect.poll(() => root.read('in').length).toBe(run + 1);
      host.personWrote([work.write('a', text)], { text });
      await host.ask('redact', []);
      root.write(`go${run + 1}`);
    }
    expect([(await done).code, work.git('show', 'HEAD:a'), work.read('a')]).toEqual([
      0,
      STAGED.trim(),
      expected,
    ]);
  });
});

describe("a gate's own changes", () => {
  const counted = (command) => `echo >> ../runs; ${command}`;

  test.each([
    ['changes only the layout', fixer(counted("sed -i 's/$/;/' a")), 'ugly 1;', 2],
    ['writes the same text anew', fixer(counted('sed -i s/none// a')), 'ugly 1', 1],
    ['changes words', fixer(counted(FIX)), 'neat 1', 2],
    ['writes the time', fixer(counted('sed -i "s/1/$(date +%s%N)/" a')), /^ugly \d{19}$/, 2],
    [
      'stages by itself',
      commitGate('add', { command: counted('sed -i s/1/11/ a; git add a') }),
      'ugly 11',
      1,
    ],
  ])('a gate that %s has its change committed', async (_name, gate, text, runs) => {
    const { root, work, stage, commit } = await commitPlace([gate]);
    stage('a', 'ugly 1\n');
    expect((await commit()).code).toBe(0);
    expect(work.git('show', 'HEAD:a')).toMatch(text);
    expect([work.git('status', '--short'), root.read('runs').length]).toEqual(['', runs]);
    expect(work.has('.git/agent-hooks-aside')).toBe(false);
  });

  test('a second run gets only the files that changed, and the run on its own fix gets all', async () => {
    const list = 'for f in ${files}; do basename "$f"; done | xargs >> ../runs';
    const { root, work, stage, commit } = await commitPlace([
      fixer(`${list}; ${IN_PLACE}; ${JUDGE}`),
    ]);
    stage('a', 'ugly');
    stage('b', 'bad');
    expect((await commit()).code).toBe(1);
    expect([root.lines('runs'), work.git('show', ':a')]).toEqual([['a b', 'a', 'a b'], 'ugly']);
  });

  test('the layout of a hook file is fixed along with other files', async () => {
    const { work, stage, commit } = await commitPlace([fixer("sed -i '1s/^/ /' ${files}")]);
    work.git('add', '--force', '.kiro/hooks.json');
    stage('a', 'ugly\n');
    expect(await commit()).toEqual({ code: 0, output: expect.not.stringContaining('No fix') });
    expect([work.read('a'), work.git('status', '--short')]).toEqual([' ugly\n', '']);
  });

  test.each([
    [['check'], /^passed/gm],
    [['check', '--json'], /"hook": ?"fix"/g],
  ])('%j shows a fixer that runs twice once', async (args, shown) => {
    const place = await commitPlace([fixer(counted(FIX))]);
    place.stage('a', 'ugly');
    const { stdout } = await cli(place, args);
    expect([stdout.match(shown)?.length, place.root.read('runs').length]).toEqual([1, 2]);
  });

  test('so does the log, and the history has both runs', async () => {
    const place = await commitPlace([fixer(`echo said it; ${FIX}`)]);
    const { log, settled } = await startHost(undefined, place.hostOptions, place);
    place.stage('a', 'ugly');
    expect((await place.commit()).code).toBe(0);
    await expect.poll(settled).toHaveLength(2);
    expect(log().match(/said it/g)).toHaveLength(1);
  });

  test.each([FIX, IN_PLACE])('two fixers change the same line: %s', async (command) => {
    const second = fixer(command.replace('ugly/neat', 'neat/tidy'), 'second');
    const { work, stage, commit } = await commitPlace([fixer(command), second]);
    stage('a', 'ugly\n');
    expect((await commit()).code).toBe(0);
    expect([work.git('show', 'HEAD:a'), work.git('status', '--short')]).toEqual(['tidy', '']);
  });

  test.each([
    ['itself', [fixer(`${FIX}; false`)]],
    ['a later gate', [fixer(), commitGate('refuse', { command: 'false' })]],
  ])('after a block by %s, a fix is not kept as a version', async (_name, hooks) => {
    const { work, stage, commit } = await commitPlace(hooks);
    stage('half', lines('ugly', 'one'), lines('ugly', 'mine'));
    stage('whole', 'ugly');
    expect(await commit()).toEqual({ code: 1, output: expect.not.stringContaining('aside') });
    expect([work.read('half'), work.git('show', ':half'), work.read('whole')]).toEqual([
      lines('ugly', 'mine'),
      lines('ugly', 'one').trim(),
      'neat',
    ]);
    expect(work.has('.git/agent-hooks-aside')).toBe(false);
  });
});

/** Loaded into our processes. In the work tree, a name then finds a file that is spelled otherwise. */
const IGNORE_CASE = `
const fs = require('node:fs');
const path = require('node:path');
const find = (given) => {
  const name = String(given);
  if (!/\\/(readme|README)$/.test(name) || name.includes('/.git/')) return given;
  const found = fs.readdirSync(path.dirname(name)).find((it) => it.toLowerCase() === 'readme');
  return found ? path.join(path.dirname(name), found) : given;
};
for (const [owner, names] of [[fs, ['lstatSync']], [fs.promises, ['lstat', 'readFile', 'rename', 'link', 'copyFile', 'utimes']]])
  for (const name of names) {
    const real = owner[name];
    owner[name] = (first, ...rest) => real(find(first), ...rest);
  }`;

test('a rename that changes only letter case stays, on a disk that ignores case', async () => {
  const { root, work, env, base, stage, commit } = await commitPlace([judge]);
  env.NODE_OPTIONS = `--require=${root.write('ignore-case.cjs', IGNORE_CASE)}`;
  base({ readme: 'one' });
  renameSync(work.at('readme'), work.at('README'));
  work.write('README', 'mine');
  stage('a', 'good');
  expect((await commit()).code).toBe(0);
  expect([work.has('readme'), work.read('README'), textsAside(work)]).toEqual([false, 'mine', []]);
});

test('check judges the staged text too', async () => {
  const place = await commitPlace([commitGate('mend', { command: 'echo good > a' }), judge]);
  place.stage('a', 'bad');
  expect([(await cli(place, ['check'])).code, place.work.read('a')]).toEqual([1, 'good\n']);
});
