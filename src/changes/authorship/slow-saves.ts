// On a busy or remote machine, or behind other extensions' save actions, a save reaches the disk seconds after it
// was announced, and its report comes later still. By then the file may have changed again, or the span may be over.
import type { Observation } from '../store/timeline';
import type { Author } from './write';

/** The editor says nothing of a save that fails, so one that takes longer is taken to have. */
const SLOWEST_SAVE_MS = 60_000;
const WAS_SAVING = 'You were saving it at that time.';

type Authors = (Author | undefined)[];

/** Looks for each announced save that no report has claimed among the changes that were made while it was under way. */
export function withSlowSaves(given: Authors, observations: Observation[]): Authors {
  const authors = [...given];
  let save: { begunAt: number; changes: number[] } | undefined;
  for (const [index, { writer, stage, at, changedAt, isPartial }] of observations.entries()) {
    const isMeanwhile = save && Math.min(at, changedAt) - save.begunAt < SLOWEST_SAVE_MS;
    if (isMeanwhile && authors[index] && !isPartial) save?.changes.push(index);
    if (writer !== 'person' || stage === 'shown') continue;
    // Saves of one file follow each other, so one that is not reported before the next has failed.
    if (stage === 'changed') findSave(authors, save?.changes);
    save = stage === 'begun' ? { begunAt: at, changes: [] } : undefined;
  }
  findSave(authors, save?.changes);
  return authors;
}

function findSave(authors: Authors, changes: number[] = []): void {
  if (changes.some((index) => authors[index]?.by === 'save')) return;
  const unknown = changes.findLast((index) => {
    const { by, mayBeRival, doubt } = authors[index] as Author;
    return by === 'program' && doubt !== undefined && !mayBeRival;
  });
  if (unknown !== undefined) {
    authors[unknown] = { by: 'save' };
    return;
  }
  for (const index of changes) {
    const author = authors[index];
    if (author?.by === 'run')
      authors[index] = { ...author, doubt: author.doubt ?? WAS_SAVING, mayBeRival: false };
  }
}
