// Brings what version 0.2 kept into the store. Each step can be killed and done again.
import { existsSync, readFileSync, renameSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, textOfFile } from '../../base/file-stats';
import { parseJson } from '../../base/json';
import type { FileState } from './content';
import { makeFolder } from './private-files';
import type { Store } from './store';
import type { Entry, Observation, Phase } from './timeline';

type OldFileState = { stamp: string; mode: number; copy?: string; notKept?: string } | null;

interface OldObservation extends Pick<Observation, 'path' | 'at' | 'changedAt' | 'unchangedAt'> {
  occasion: 'begun' | 'changed' | 'failed' | 'written' | 'noticed';
  sighting: OldFileState;
  writtenAt?: number;
}

export interface OldStart {
  problem?: string;
  snapshot?: { files: [string, OldFileState][] };
}

/** What only a start of version 0.2 has. */
export interface Migrated {
  /** Why a run on the whole folder went ahead without a snapshot. */
  problem?: string;
  /** What it saw, which stands in for the timeline. */
  entries: Entry[];
}

/** A run had its versions in its own folder, whose time tells its age. */
export function migrateRun(store: Store, folder: string): void {
  const hashes = namesIn(folder).filter((name) => /^[\da-f]{64}$/.test(name));
  if (hashes.length === 0) return;
  const { atime, mtime } = statSync(folder);
  makeFolder(store.versions);
  for (const hash of hashes) renameSync(join(folder, hash), join(store.versions, hash));
  utimesSync(folder, atime, mtime);
}

/** A recording had copies by name, and a trail of its own. Returns the fields that make its start one of today's. */
export function migrateRecording(
  store: Store,
  { folder, run }: { folder: string; run: string },
  { snapshot, problem }: OldStart,
): object {
  const stateOf = (old: OldFileState): FileState => {
    if (!old) return { found: null, stamp: '' };
    const { stamp, mode, copy, notKept = 'Its copy is gone.' } = old;
    const isThere = copy !== undefined && existsSync(copy);
    return { stamp, found: isThere ? store.keep({ bytes: readFileSync(copy), mode }) : notKept };
  };
  const entry = (old: OldObservation | Phase): Entry => {
    if ('state' in old) return old;
    const { occasion, writtenAt, sighting: seen, ...rest } = old;
    const observation = { ...rest, ...stateOf(seen), mtimeMs: writtenAt };
    if (occasion === 'noticed') return observation;
    if (occasion === 'written') return { ...observation, writer: 'person', stage: 'changed' };
    return { ...observation, writer: { run, hook: '' }, stage: occasion };
  };
  const lines = textOfFile(join(folder, 'trail.jsonl'))?.split('\n') ?? [];
  const files = snapshot?.files.map(([path, old]) => [path, { ...stateOf(old), isYoung: true }]);
  const entries = lines.flatMap((line) => {
    const old = parseJson(line) as OldObservation | Phase | undefined;
    return old ? entry(old) : [];
  });
  return {
    kind: snapshot !== undefined || problem !== undefined ? 'folder' : 'tools',
    files: [],
    hasEditor: true,
    snapshot: snapshot && { ...snapshot, files, uncovered: [] },
    migrated: { problem, entries } satisfies Migrated,
  };
}
