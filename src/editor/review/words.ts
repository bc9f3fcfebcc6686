import { DIALECTS } from '../../model/agents';
import type { RunSummary } from '../../model/runs/record';
import { oneLine } from '../../model/runs/row';
import type { RefMove } from '../../model/runs/turn';
import type { TurnSummary } from '../../model/runs/turn-pages';
import { plain } from '../plain';
import type { RunAddress } from './change-documents';

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function countOfFiles(count: number): string {
  return countOf(count, 'file');
}

export function promptOf({ prompt }: TurnSummary): string {
  return plain(oneLine(prompt)) || 'A turn with no prompt';
}

/** Such as `main, the stash`. */
export function namesOfRefs(moves: RefMove[]): string {
  const names = new Set(moves.map(({ name }) => (name === 'stash' ? 'the stash' : name)));
  return plain(oneLine([...names].join(', ')), 100);
}

export function addressOfTurn(turn: TurnSummary): RunAddress {
  const { id, workspaceFolder, agent } = turn;
  // A later version may have kept the turn of an agent that this one does not know.
  const hook = Object.hasOwn(DIALECTS, agent) ? DIALECTS[agent].title : plain(agent);
  return { id, workspaceFolder, hook, prompt: plain(promptOf(turn), 40) };
}

/** Such as `changed 2 files`. It is undefined for a run that is not known or thought to have changed any. */
export function describeChanges({ changedCount, doubtfulCount }: RunSummary): string | undefined {
  if (changedCount) {
    const more = doubtfulCount ? `, maybe ${doubtfulCount} more` : '';
    return `changed ${countOfFiles(changedCount)}${more}`;
  }
  return doubtfulCount ? `may have changed ${countOfFiles(doubtfulCount)}` : undefined;
}
