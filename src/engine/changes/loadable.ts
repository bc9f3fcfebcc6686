// The versions of a file that the editor may have loaded.
import { readFileSync, utimesSync } from 'node:fs';
import { decodeText } from '../../base/text';
import { unlessThrown } from '../../base/unless-thrown';
import { statOfFile } from '../../changes/store/content';
import { KEPT } from '../../changes/store/limits';
import type { Loaded } from '../../changes/merging/document-edits';
import type { Rewrite } from '../../changes/recording/rewrites';
import { hashOf, type Store } from '../../changes/store/store';

/** The versions of this many files are held in memory until the editor has said which are open. */
export const MAX_HELD = 200;

export interface Loadable {
  hash?: string;
  mtimeMs?: number;
  /** It lacks text of the person's that the file has again now. */
  lacksSave?: boolean;
  read: () => Buffer | undefined;
}

/** One that `isHeld` is read at once, since it may go with its recording. */
export function loadable(
  store: Store,
  { found, ...traits }: Rewrite['versions'][number],
  isHeld: boolean,
): Loadable {
  const read = (): Buffer | undefined =>
    unlessThrown(() => store.read(found)?.bytes ?? Buffer.of());
  const bytes = isHeld ? read() : undefined;
  return {
    ...traits,
    hash: typeof found === 'string' ? undefined : found?.hash,
    read: () => bytes ?? read(),
  };
}

/** The other way, for an editor in another process. A mode means nothing to that. */
export function kept(
  store: Store,
  { read, mtimeMs, lacksSave }: Loadable,
): Rewrite['versions'][number] {
  const bytes = read();
  return { found: bytes ? store.keepTemporarily({ bytes, mode: 0 }) : null, mtimeMs, lacksSave };
}

/** Leaves out those that are no valid text. */
export function textsOf(versions: Loadable[]): Loaded[] {
  return versions.flatMap(({ read, lacksSave }) => {
    const bytes = read();
    const text = bytes && decodeText(bytes).text;
    return text === undefined ? [] : { text, lacksSave };
  });
}

export function onDisk(path: string): Loadable | undefined {
  const stats = statOfFile(path);
  const bytes = stats && stats.size <= KEPT.textBytes && unlessThrown(() => readFileSync(path));
  return bytes ? { hash: hashOf(bytes), mtimeMs: stats.mtimeMs, read: () => bytes } : undefined;
}

/** A run tells the same versions again each time that it is mended. The last stays the last. */
export function withoutRepeats(versions: Loadable[]): Loadable[] {
  const firsts = versions.filter(
    ({ hash }, at) => versions.findIndex((it) => it.hash === hash) === at,
  );
  const distinct = firsts.map((version) => ({
    ...version,
    lacksSave: versions.some(({ hash, lacksSave }) => hash === version.hash && lacksSave),
  }));
  return distinct.at(-1)?.hash === versions.at(-1)?.hash
    ? distinct
    : [...distinct, ...versions.slice(-1)];
}

export function earliestTime(versions: Loadable[]): number {
  return Math.min(...versions.map(({ mtimeMs = Infinity }) => mtimeMs));
}

/** The file gets back the time at which the editor last saw it, so that it does not count as newer. */
export function backdate(path: string, versions: Loadable[]): void {
  unlessThrown(() => utimesSync(path, new Date(), new Date(Math.floor(earliestTime(versions)))));
}
