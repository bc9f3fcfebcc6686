// An agent starts each of our entries for one event, at once or in turn, and may skip any of them. So no entry can
// count on another from what the settings say. They agree here instead, on what has really been started.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { textOfFile } from '../../base/file-stats';
import { at, parseJson } from '../../base/json';
import { shortHash } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { AGENT_TIMEOUT_MS } from '../socket/protocol';

/** An entry may have to wait for two others, each of which takes all of its time. */
const KEPT_MS = { call: 2 * AGENT_TIMEOUT_MS, session: 24 * 3_600_000 };
const SWEEP_MS = 60_000;
const REWRITTEN = 'rewritten';

/** That an entry has been started for a call, and answers for the global hooks and for a project's. */
export interface Arrival {
  /** Names this start of the entry. It counts once, even if the pipe and then the client sign for it. */
  by: string;
  entry: string;
  /** A hash of the folder whose hooks it runs, if any. */
  project?: string;
  /** A hash of the fields that an earlier entry's answer can change. */
  relayed: string;
}

/**
 * Signs in for a call, and returns the other entries that came for it before. Calls with the same payload are told apart
 * by counting: an entry's second arrival belongs with the others' second. If the ledger cannot be kept, this
 * returns none, and hooks run twice rather than never.
 */
export function arrive(stateRoot: string, call: string, own: Arrival): Arrival[] {
  const line = JSON.stringify(own);
  const lines = unlessThrown(() => {
    sweep(stateRoot);
    // Appending puts entries that come together in one order, with no lock to be left behind.
    appendFileSync(fileOf(stateRoot, 'call', call), `${line}\n`);
    return readFileSync(fileOf(stateRoot, 'call', call), 'utf8').split('\n');
  });
  if (!lines?.includes(line)) return [];
  const before = [...new Set(lines.slice(0, lines.indexOf(line)))];
  const byEntry = new Map<string, Arrival[]>();
  for (const arrival of before.map(parseJson).filter(isArrival))
    byEntry.set(arrival.entry, [...(byEntry.get(arrival.entry) ?? []), arrival]);
  const round = byEntry.get(own.entry)?.length ?? 0;
  // What somebody else's hook has changed on the way, no gate has seen yet.
  return [...byEntry.values()]
    .flatMap((arrivals) => arrivals[round] ?? [])
    .filter(({ relayed }) => relayed === own.relayed || before.includes(REWRITTEN));
}

/** Says that the entries which follow will find the call changed by our own hooks. */
export function noteRewrite(stateRoot: string, call: string): void {
  unlessThrown(() => appendFileSync(fileOf(stateRoot, 'call', call), `${REWRITTEN}\n`));
}

/** Keeps a text for a session, or drops it. */
export function keepForSession(stateRoot: string, session: string, text: string | undefined): void {
  const file = fileOf(stateRoot, 'session', session);
  if (text === undefined) unlessThrown(() => rmSync(file));
  else if (keptForSession(stateRoot, session) !== text)
    unlessThrown(() => writeFileSync(file, text));
}

export function keptForSession(stateRoot: string, session: string): string | undefined {
  return textOfFile(fileOf(stateRoot, 'session', session));
}

/** False until there has been a global or a shared install, so that a plain one pays nothing. */
export function hasLedger(stateRoot: string): boolean {
  return existsSync(folderOf(stateRoot));
}

/** For when the entries change, since the arrivals of one that is gone must not excuse another. */
export function resetLedger(stateRoot: string, isNeeded: boolean): void {
  const folder = folderOf(stateRoot);
  unlessThrown(() => {
    if (isNeeded) mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { force: true });
  });
}

function sweep(stateRoot: string): void {
  const folder = folderOf(stateRoot);
  const ageOf = (name: string): number =>
    Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (Math.abs(ageOf('swept')) < SWEEP_MS) return;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, 'swept'), String(Date.now()));
  for (const name of readdirSync(folder)) {
    const keptMs = name.endsWith('.session') ? KEPT_MS.session : KEPT_MS.call;
    if (ageOf(name) > keptMs) rmSync(join(folder, name), { force: true });
  }
}

function isArrival(value: unknown): value is Arrival {
  return typeof at(value, 'entry') === 'string';
}

function folderOf(stateRoot: string): string {
  return join(stateRoot, 'calls');
}

function fileOf(stateRoot: string, kind: keyof typeof KEPT_MS, key: string): string {
  return join(folderOf(stateRoot), `${shortHash(key)}.${kind}`);
}
