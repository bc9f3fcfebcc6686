// Which files have lately gone aside. A commit may come and go while an agent's gate runs, and its
// shelf with it, so this is all that can then tell the gate that it may have read a staged version.
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { textOfFile } from '../../base/file-stats';
import { at, listAt, parseJson, textAt } from '../../base/json';
import { LIMITS } from '../../base/limits';
import { findGitFolder, type Location } from '../work-tree/location';

const LOG = 'agent-hooks-moves.jsonl';

/** Whose gates the files go aside for. */
export interface Mover {
  turn: string;
  /** The hooks that led to the commit, if any did. */
  chain?: string;
}

export interface Move extends Mover {
  /** Real paths. */
  paths: string[];
}

/** It must come before the files move. The caller holds the turn, so nobody else writes. */
export function logMove(root: string, { turn, chain }: Mover, names: string[]): void {
  const file = join(findGitFolder(root) ?? root, LOG);
  const time = Date.now();
  // No call lasts longer.
  const recent = linesIn(textOfFile(file)).filter(
    (line) => Number(at(parseJson(line), 'time')) > time - LIMITS.gateMs,
  );
  writeFileSync(
    `${file}.new`,
    [...recent, JSON.stringify({ time, turn, chain, names })].join('\n'),
  );
  renameSync(`${file}.new`, file);
}

/** The result gives the moves in this work tree that are logged from now on. */
export function watchMoves({ top, gitFolder }: Location): () => Move[] {
  const file = join(gitFolder, LOG);
  const read = (): string | undefined => (existsSync(file) ? textOfFile(file) : undefined);
  const before = read();
  return () => {
    const now = read();
    if (now === before) return [];
    const known = new Set(linesIn(before));
    return linesIn(now)
      .flatMap((line) => (known.has(line) ? [] : [parseJson(line)]))
      .map((move) => ({
        turn: textAt(move, 'turn') ?? '',
        chain: textAt(move, 'chain'),
        paths: listAt(move, 'names').map((name) => join(top, String(name))),
      }));
  };
}

function linesIn(text: string | undefined): string[] {
  return text?.split('\n') ?? [];
}
