// What overrules the author that `attribute.ts` gave a write. That file's header says when each is asked.
import { dirname, join } from 'node:path';
import { birthOf, statOf } from '../../base/file-stats';
import { writtenByGit } from '../../git/work-tree/authorship';
import { locate } from '../../git/work-tree/location';
import { isSame, type Found } from '../store/content';
import type { Observation } from '../store/timeline';
import type { Likeness } from './likeness';
import { mayBeUnreported, type ReconciledWrite, type Write } from './write';

/** A formatter's server writes while the command that asked it sleeps, so the run is not seen to write. */
export function isByFormatterServer(write: Write, previous: Write): boolean {
  return write.by === 'program' && write.endsStep === true && previous.by === 'save';
}

/** Whether the `suspect`, which seemed to be the run's, reads as a person's or an agent's edit that the run's `write` missed. */
export function wasUnreportedSave(
  suspect: Write,
  base: Write,
  write: Write,
  textOf: (found: Found) => Likeness,
): boolean {
  if (!mayBeUnreported(suspect) || !write.endsStep) return false;
  // A run that was seen to write may change a file for a while, and put it back.
  if (suspect.isCounted && isSame(base.found, write.found)) return false;
  const was = textOf(base.found);
  const saved = textOf(suspect.found);
  const now = textOf(write.found);
  const wasHalfWritten = now.text.startsWith(saved.text);
  // Whatever a new file holds would read as an edit of nothing.
  if (was.text === '') return false;
  return !wasHalfWritten && saved.keepsMostOf(was) && now.wordsApart(was) < now.wordsApart(saved);
}

/** git makes each file anew, and writes its index afterwards. Only then is it worth asking. */
export async function wasWrittenByGit({ path, found, changedAt }: Observation): Promise<boolean> {
  const [stats, location] = [statOf(path), locate(dirname(path))];
  const wasWrittenInPlace = stats && (birthOf(stats) ?? changedAt) < changedAt - 1000;
  if (!location || wasWrittenInPlace) return false;
  const timeOf = (name: string): number => statOf(join(location.gitFolder, name))?.ctimeMs ?? 0;
  const isIndexUntouched = timeOf('index.lock') === 0 && timeOf('index') < changedAt;
  if (isIndexUntouched) return false;
  const suspect = { path, exists: found !== null, phase: 'index', lockEvents: 0 } as const;
  return (await writtenByGit(location, [suspect], 0).catch(() => new Set())).size > 0;
}

/** Goes by the later writes that started from a version before this one. */
export function isDisownedLater(writes: ReconciledWrite[], index: number): boolean {
  const write = writes[index] as ReconciledWrite;
  const unaware = writes.slice(index + 1).filter(({ base }) => base !== undefined && base < index);
  // The run knows what it wrote itself, so a write that it missed was someone else's.
  const wasMissedByRun = unaware.some((later) => later.by === 'run');
  const wasWipedBySave = unaware.some((later) => later.by !== 'run');
  return write.by === 'run'
    ? wasWipedBySave || (wasMissedByRun && mayBeUnreported(write))
    : wasMissedByRun;
}
