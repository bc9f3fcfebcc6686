// @module-tag posix
// @module-tag slow
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shortHash } from '../../src/base/paths';
import { cli } from '../support/cli';
import { fixture, FIXTURES, RECORDED_HOME, releasePlace, storedName } from './fixtures';

const PROJECT = `${RECORDED_HOME}/project`;
const HISTORY = 'project-3fb6b7da6cbc1907';

test('stored names are still the hashes that the release made', () => {
  expect(storedName.history(PROJECT)).toBe(HISTORY);
  expect(shortHash(`${RECORDED_HOME}/Jo's wörk/.git/hooks/pre-commit`)).toBe('67c87cfcac761e23');
  expect(readdirSync(`${FIXTURES}/state/switched-off`).sort()).toEqual(
    [
      storedName.switch(PROJECT, 'kiro', 'guard'),
      storedName.switch(PROJECT, 'kition', 'kition-PreToolUse-1'),
      storedName.switch(RECORDED_HOME, 'kiro', 'everywhere'),
      'changed',
    ].sort(),
  );
});

test('the history opens whole, also after new runs have joined it', async () => {
  const place = releasePlace();
  const records = place.json('state/history.json');
  expect(new Set(records.map(({ status }) => status)).size).toBe(6);
  place.stored.write(
    `${storedName.history(place.work.path)}/history-1.jsonl`,
    place.text(`state/${HISTORY}/history-1.jsonl`),
  );
  place.work.writeHooks([{ id: 'new', trigger: 'Manual', command: 'true' }]);
  await cli(place, ['run', 'new']);

  const { stderr, json } = await cli(place, ['history', '--json']);
  expect(stderr).toBe('');
  expect(json()).toMatchObject([...records, { hook: 'new', status: 'succeeded' }]);
  const { id, prompt } = records.find(({ hook }) => hook === 'review');
  expect((await cli(place, ['history', id.slice(0, 8)])).stdout).toContain(prompt);
});

test('personal switches still hold, and can be switched on again', async () => {
  const place = releasePlace();
  const { work, home, stored } = place;
  work.writeHooks(place.text('hook-files/workspace.json'));
  work.write('.kition/hooks.json', place.text('hook-files/kition.json'));
  home.writeHooks(place.text('hook-files/global.json'));
  stored.write('switched-off/changed', fixture('state/switched-off/changed'));
  for (const [folder, format, id] of [
    ['/project', 'kiro', 'guard'],
    ['/project', 'kition', 'kition-PreToolUse-1'],
    ['', 'kiro', 'everywhere'],
  ]) {
    const pathIn = (top) => `switched-off/${storedName.switch(top + folder, format, id)}`;
    stored.write(pathIn(home.path), place.text(`state/${pathIn(RECORDED_HOME)}`));
  }
  const idsOff = (hooks) => hooks.filter((hook) => hook.disabledBecause).map(({ id }) => id);
  const offByFile = idsOff(place.json('hook-files/list.json'));
  const switchedOff = async () =>
    idsOff((await cli(place, ['list', '--json'])).json()).filter((id) => !offByFile.includes(id));

  expect(await switchedOff()).toEqual(['guard', 'kition-PreToolUse-1', 'everywhere']);
  await cli(place, ['enable', 'guard']);
  expect(await switchedOff()).toEqual(['kition-PreToolUse-1', 'everywhere']);
});
