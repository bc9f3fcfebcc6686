// @module-tag linux
// @module-tag slow
import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Store } from '../../src/changes/store/store';
import { cli } from '../support/cli';
import { startHost } from '../support/host';
import { manual, until } from '../support/scratch';
import { treeOf } from '../support/undo';
import { search } from '../support/search';

const NAMES = ['a', 'b', 'c', 'sub/d'];
const name = fc.constantFrom(...NAMES);
const line = fc.integer({ min: 1, max: 8 });
const typing = fc.array(fc.record({ name, line, replaces: fc.boolean() }), { maxLength: 2 });
const kind = fc.constantFrom('insert', 'insert', 'replace', 'replace', 'cut', 'remove', 'rename');
const hookEdits = fc.array(fc.record({ name, line, kind }), { minLength: 1, maxLength: 3 });
const killAt = fc.option(fc.integer({ min: 1, max: 16 }), { freq: 2 });
const story = fc.record({
  ...{
    before: typing,
    first: hookEdits,
    during: typing,
    second: hookEdits,
    after: typing,
    undone: typing,
  },
  ...{
    end: fc.constantFrom('ends', 'ends', 'cancelled', 'killed'),
    killUndoAt: killAt,
    killRedoAt: killAt,
  },
});

/** Kills the process just before the given one of its calls that put a file in place or remove one. */
const KILLER = `
  const fs = require('fs');
  let left = Number(process.env.KILL_AT);
  for (const name of ['renameSync', 'unlinkSync', 'chmodSync']) {
    const real = fs[name];
    fs[name] = (...args) => (--left === 0 && process.kill(process.pid, 'SIGKILL'), real(...args));
  }`;

test(
  'undo and redo lose nothing that the person wrote, wherever they or the run are killed',
  { timeout: 300_000 },
  async () => {
    const subject = await startHost([
      manual('edit', { command: 'exec sh ../script', access: 'edit' }),
    ]);
    const { host, work, root, state } = subject;
    const cliEnv = {
      XDG_STATE_HOME: root.path,
      NODE_OPTIONS: `--require=${root.write('killer.cjs', KILLER)}`,
    };
    symlinkSync(state.path, root.at('agent-hooks'));
    const reset = () =>
      NAMES.slice(0, 3).forEach((file) =>
        work.write(file, Array.from('12345678', (n) => `${file}${n}\r\n`).join('')),
      );
    reset();
    work.init().git('add', 'a', 'b');
    let count = 0;
    const seen = { undone: 0, clashed: 0, doubted: 0, killed: 0, redone: 0 };

    const type = (edits) => {
      for (const { name: file, line: at, replaces } of edits) {
        const lines = work.read(file).match(/.*\r?\n/g) ?? [];
        lines.splice(at - 1, Number(replaces), `mine ${++count}\n`);
        work.write(file, lines.join(''));
      }
    };
    const script = (edits) =>
      edits
        .map(({ name: file, line: at, kind: what }) => {
          const text = `hook ${++count}`;
          const sed = { insert: `${at}i ${text}`, replace: `${at}c ${text}`, cut: `${at}d` }[what];
          const command = sed
            ? `sed -i '${sed}' ${file}`
            : what === 'remove'
              ? `rm ${file}`
              : `mv ${file} ${file}-${count}`;
          return `if [ -f ${file} ]; then ${command}; else mkdir -p sub; echo ${text} > ${file}; fi`;
        })
        .join('\n');
    const files = () =>
      Object.fromEntries(
        Object.entries(treeOf(work)).filter(
          ([file, content]) => content !== 'folder' && !file.endsWith('.tmp'),
        ),
      );
    const mine = () =>
      Object.values(files())
        .join()
        .match(/mine \d+\n/g) ?? [];

    /** A killed one must leave each file whole, and the next must finish its work. */
    async function move(id, direction, kill) {
      const start = files();
      const halfWay =
        kill &&
        (await cli(subject, [direction, id], { env: { ...cliEnv, KILL_AT: String(kill) } }));
      const between = files();
      if (halfWay?.code === null) seen.killed++;
      // Otherwise the next would wait for the lock to grow stale.
      rmSync(`${Store.of(state.path, work.path).runs}.lock`, { recursive: true, force: true });
      const result = await host.ask('undo', work.path, id, { direction });
      const end = files();
      if ('clashes' in result) expect(end).toEqual(start);
      for (const file of Object.keys({ ...start, ...between, ...end }))
        expect([start[file], end[file]]).toContain(between[file]);
      expect(work.list().filter((file) => file.endsWith('.tmp'))).toEqual([]);
      return result;
    }

    await fc.assert(
      fc.asyncProperty(story, async (told) => {
        for (const file of readdirSync(work.path)) if (!file.startsWith('.')) work.remove(file);
        for (const file of ['paused', 'go']) root.remove(file);
        reset();
        type(told.before);
        const [atStart, mineAtStart] = [files(), mine()];
        root.write(
          'script',
          [script(told.first), 'touch ../paused', until('../go'), script(told.second)].join('\n'),
        );
        const [id] = await subject.start('edit');
        await expect.poll(() => root.has('paused')).toBe(true);
        type(told.during);
        host.personWrote(told.during.map((edit) => work.at(edit.name)));
        await host.ask('redact', []);
        if (told.end === 'ends') root.write('go');
        else if (told.end === 'cancelled') host.cancel({ code: 'RUN_CANCELLED', reason: '' });
        else process.kill(host.status().enginePid, 'SIGKILL');
        await host.idle();
        // A changed file makes the host forget that this hook was running when an engine died.
        if (told.end === 'killed')
          await subject.reload([
            manual('edit', { command: `exec sh ../script ${count}`, access: 'edit' }),
          ]);
        type(told.after);

        const [beforeUndo, mineBeforeUndo] = [files(), mine()];
        const undone = await move(id, 'undo', told.killUndoAt);
        expect(mine()).toEqual(expect.arrayContaining(mineBeforeUndo));
        if ('clashes' in undone) seen.clashed++;
        if (!('written' in undone)) return;
        seen[undone.left.length > 0 ? 'doubted' : 'undone']++;
        // With no editor, a write that the run then replaces may be a save. It stays, and the run says so.
        const { clashedFiles = [] } = subject.runs.find((run) => run.id === id) ?? {};
        const wasTakenForSave = clashedFiles.some((path) =>
          told.during.every((edit) => work.at(edit.name) !== path),
        );
        if (undone.left.length === 0 && !wasTakenForSave) {
          expect(Object.values(files()).join()).not.toContain('hook');
          const since = [...told.during, ...told.after];
          if (since.length === 0) expect(files()).toEqual(atStart);
          if (!since.some((edit) => edit.replaces))
            expect(mine()).toEqual(expect.arrayContaining(mineAtStart));
        }

        const mineWhenUndone = mine();
        type(told.undone);
        const kept = mine().filter(
          (text) => mineBeforeUndo.includes(text) || !mineWhenUndone.includes(text),
        );
        const redone = await move(id, 'redo', told.killRedoAt);
        expect(mine()).toEqual(expect.arrayContaining(kept));
        if (told.undone.length === 0) expect(files()).toEqual(beforeUndo);
        if ('written' in redone) seen.redone++;
      }),
      {
        ...search(40),
        endOnFailure: true,
      },
    );
    expect(Object.entries(seen).filter(([, times]) => times < 3)).toEqual([]);
  },
);
