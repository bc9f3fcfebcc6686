// What is known of a turn besides its files, which are kept under its id as a run's are. A line is added for
// each piece of news, so a turn that never ends can be read all the same.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../base/file-stats';
import { parseJson } from '../../base/json';
import { shortHash } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import type { Turn, TurnCall } from '../../model/runs/turn';
import { DAY_MS, KEPT } from './limits';
import { makeFolder, remove } from './private-files';
import type { Store } from './store';

const NAME = /^(\d+)_([\w-]+)_([\da-f-]+)\.jsonl$/;

export interface RefChange {
  name: string;
  from?: string;
  to?: string;
  /** Set for the branch that was checked out. */
  wasHead?: true;
}

export type TurnLine =
  | ({ type: 'begin' } & Pick<Turn, 'agent' | 'session' | 'prompt'>)
  /** Adds to what earlier lines say of the call. */
  | ({ type: 'call' } & Pick<TurnCall, 'id'> & Partial<TurnCall>)
  | { type: 'refs'; changes: RefChange[] }
  | { type: 'problem'; problem: string }
  | ({ type: 'state'; at: number } & Pick<Turn, 'state'>);

export class TurnLog {
  readonly path: string;

  /** `sessionKey` is the same for all turns of one conversation. */
  constructor(
    readonly store: Store,
    readonly id: string,
    readonly sessionKey: string,
    readonly startedAt: number,
  ) {
    this.path = join(store.turns, `${startedAt}_${sessionKey}_${id}.jsonl`);
  }

  /** Oldest first. */
  static allIn(store: Store): TurnLog[] {
    return namesIn(store.turns)
      .sort()
      .flatMap((name) => {
        const [, startedAt, sessionKey = '', id] = NAME.exec(name) ?? [];
        return id === undefined ? [] : new TurnLog(store, id, sessionKey, Number(startedAt));
      });
  }

  static find(store: Store, id: string): TurnLog | undefined {
    return TurnLog.allIn(store).find((log) => log.id === id);
  }

  /** Drops those that are too old, or too many. */
  static trim(store: Store): void {
    const all = TurnLog.allIn(store);
    const oldest = Date.now() - KEPT.days * DAY_MS;
    const kept = all.slice(-KEPT.runs).filter(({ startedAt }) => startedAt >= oldest);
    const sessions = new Set(kept.map(({ sessionKey }) => sessionKey));
    for (const log of all.slice(0, all.length - kept.length)) {
      remove(log.path);
      remove(join(store.runs, log.id));
      if (!sessions.has(log.sessionKey)) remove(log.undoneFile);
    }
  }

  /** Where undos are noted, until the agent has been told of them. */
  get undoneFile(): string {
    return join(this.store.turns, `${this.sessionKey}.undone`);
  }

  /** The turns of its session that came after it. */
  get later(): TurnLog[] {
    const own = TurnLog.allIn(this.store).filter((log) => log.sessionKey === this.sessionKey);
    return own.slice(own.findIndex(({ id }) => id === this.id) + 1);
  }

  add(lines: TurnLine[]): void {
    appendLines(this.store, this.path, lines);
  }

  read(): TurnLine[] {
    return readLines(this.path);
  }
}

export function sessionKeyFor(agent: string, session: string): string {
  return shortHash(`${agent} ${session}`);
}

export function appendLines(store: Store, path: string, lines: object[]): void {
  makeFolder(store.turns);
  // With a line end before them too, a line that a kill left torn spoils no other.
  appendFileSync(path, `\n${lines.map((line) => JSON.stringify(line)).join('\n')}\n`, {
    mode: 0o600,
  });
}

export function readLines<Line>(path: string): Line[] {
  const lines = unlessThrown(() => readFileSync(path, 'utf8').split('\n')) ?? [];
  return lines.filter(Boolean).flatMap((line) => (parseJson(line) as Line | undefined) ?? []);
}
