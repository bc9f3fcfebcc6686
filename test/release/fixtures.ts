// Lays out what release c42eb29 wrote in a scratch home, under the names that the release gave it.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shortHash } from '../../src/base/paths';
import { dispatchPlace } from '../support/dispatch';

export const FIXTURES = 'test/fixtures/release-c42eb29';
export const RECORDED_HOME = '/home/user';
export const STATE_ROOT = '.local/state/agent-hooks';

/** The release's rules for naming what it stores. They are spelled out here so that they cannot drift. */
export const storedName = {
  history: (folder: string) => `${basename(folder)}-${shortHash(folder)}`,
  switch: (base: string, format: string, id: string) =>
    `${shortHash([base, format, id].join('\0'))}.json`,
  memo: (path: string) => `${shortHash(path)}.json`,
};

export function fixture(name: string): string {
  return readFileSync(join(FIXTURES, name), 'utf8');
}

/** A scratch place that is laid out like the recorded home. */
export function releasePlace(workspace = 'project') {
  const { root, home } = dispatchPlace();
  const text = (name: string) => fixture(name).replaceAll(RECORDED_HOME, home.path);
  return {
    root,
    home,
    work: home.child(workspace),
    state: home.child('.local/state'),
    stored: home.child(STATE_ROOT),
    text,
    json: (name: string) => JSON.parse(text(name)),
  };
}
