import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { cli } from './cli';
import { hashOf } from '../../src/changes/store/store';

/** Every file, link and folder but git's and our own, with its mode and its bytes. */
export function treeOf(folder, under = /^(?!\.git\b|\.kiro\b)/) {
  const describe = (name) => {
    const stats = lstatSync(folder.at(name));
    if (stats.isDirectory()) return 'folder';
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(folder.at(name))}`;
    return `${stats.mode.toString(8)} ${readFileSync(folder.at(name), 'latin1')}`;
  };
  const names = folder.list().filter((name) => under.test(name));
  return Object.fromEntries(names.map((name) => [name, describe(name)]));
}

const DRAFT = 'one\ntwo\nthree\nnot committed\n';
export const EDITED = 'one\ntwo\nthree\nby the hook\n';

export function writeDraft(work) {
  work.commit('first', 'notes.txt', 'one\ntwo\nthree\n');
  work.write('notes.txt', DRAFT);
}

/** For a run that turned the draft into `EDITED`. The person then adds a line, which must stay. */
export async function expectReviewable(place, record) {
  const { work } = place;
  expect(record).toMatchObject({
    status: 'succeeded',
    changedFiles: expect.arrayContaining([work.at('notes.txt')]),
  });
  expect(work.read('notes.txt')).toBe(EDITED);
  const { stdout } = await cli(place, ['diff', record.id.slice(0, 8)]);
  expect(stdout).toContain('--- a/notes.txt\n+++ b/notes.txt\n');
  expect(stdout).toContain(' three\n-not committed\n+by the hook\n');
  work.write('notes.txt', `mine\n${EDITED}`);
  expect(await cli(place, ['undo', record.id])).toMatchObject({ code: 0 });
  expect(work.read('notes.txt')).toBe(`mine\n${DRAFT}`);
  expect(await cli(place, ['redo', record.id])).toMatchObject({ code: 0 });
  expect(work.read('notes.txt')).toBe(`mine\n${EDITED}`);
}

/** Waits until a timeline in the place's state folder has seen a file with this text. */
export async function untilObserved({ state }, text) {
  const logs = () =>
    state.list().flatMap((name) => (/log-\d+$/.test(name) ? state.read(name) : []));
  await expect.poll(() => logs().join()).toContain(hashOf(Buffer.from(text)));
}
