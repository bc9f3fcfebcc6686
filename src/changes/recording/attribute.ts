// Decides whose each change to a file was. No system tells an ordinary program who wrote a file, so
// this goes by what the run announced, what the editor reported, and who could write at the time.
import { CLOCK_LAG_MS, type Span, type Timeline } from './timeline';
import type { Observation } from './trail';

/** The run's own, perhaps the run's, or not the run's. */
export type Writer = 'run' | { doubt: string } | 'other';

export interface Circumstances {
  /** Undefined if the run never could write without announcing it. */
  own: Timeline | undefined;
  rivals: Timeline[];
  /** Whether the run started any program. Without one, it wrote only what it announced. */
  hasPrograms: boolean;
  startedAt: number;
  /** For a run that was killed: when it can last have been alive. */
  killedBy?: number;
}

/**
 * For each observation of one file: who made the change since the observation before, or undefined if there was
 * none. `differs` tells which observations found one.
 */
export function attribute(
  observations: Observation[],
  differs: boolean[],
  circumstances: Circumstances,
): (Writer | undefined)[] {
  const writers: (Writer | undefined)[] = [];
  /** The observation with which the edit that is under way began, and the last observation that found a change. */
  let begun: number | undefined;
  let latest: number | undefined;
  for (const [at, observation] of observations.entries()) {
    const since = observations[at - 1]?.at ?? circumstances.startedAt;
    const isEditing = begun !== undefined;
    writers.push(differs[at] ? writerOf(observation, since, isEditing, circumstances) : undefined);
    if (differs[at]) latest = at;
    else if (latest !== undefined) writers[latest] = revise(latest, observation);
    if (observation.occasion === 'begun') begun ??= at;
    if (observation.occasion === 'changed' || observation.occasion === 'failed') begun = undefined;
  }
  return writers;

  /** News can come after we have seen the change that it is about. */
  function revise(index: number, news: Observation): Writer | undefined {
    const [seen, writer] = [observations[index], writers[index]];
    if (!seen || seen.sighting?.stamp !== news.sighting?.stamp) return writer;
    if (news.occasion === 'written' && seen.occasion !== 'written') {
      const since = observations[index - 1]?.at ?? circumstances.startedAt;
      const wasAnnounced = seen.occasion === 'changed';
      return writerOf({ ...seen, ...news }, since, wasAnnounced, circumstances);
    }
    // Our own tools wait until we have looked. An agent does not.
    const isLate = news.occasion === 'changed' && circumstances.hasPrograms;
    if (!isLate || writer === 'run') return writer;
    return seen.occasion === 'written' ? sharedWith(seen) : 'run';
  }
}

function writerOf(
  observation: Observation,
  since: number,
  isEditing: boolean,
  known: Circumstances,
): Writer {
  const { own, rivals, hasPrograms, killedBy = Infinity } = known;
  const mayHaveWrittenFirst =
    isEditing || own?.mayHaveWritten([since, observation.changedAt], false);
  if (observation.occasion === 'written')
    return mayHaveWrittenFirst ? sharedWith(observation) : 'other';
  if (observation.changedAt > killedBy) {
    const doubt = 'It changed after the run was killed, and perhaps before too.';
    return mayHaveWrittenFirst ? { doubt } : 'other';
  }
  if (isEditing && observation.occasion !== 'failed') return 'run';
  if (!hasPrograms) return isEditing ? 'run' : 'other';

  const { span, wroteBytes } = timeOfChange(observation, since);
  const busy = rivals.filter((timeline) => timeline.mayHaveWritten(span, wroteBytes));
  // Of one hook's runs on several files, as after a Save All, each is taken to work on its own.
  const isAbout = (timeline?: Timeline): boolean =>
    timeline?.files.includes(observation.path) ?? false;
  const isApart = (other: Timeline): boolean =>
    other.hook === own?.hook && isAbout(other) !== isAbout(own);
  if (busy.some((other) => isApart(other) && isAbout(other))) return 'other';
  const rival = busy.find((other) => !isApart(other));
  if (rival) return { doubt: `The hook "${rival.hook}" was running when it changed.` };
  // A file may have gone at any time up to its folder's last change. That must not be someone else's.
  if (own?.mayHaveWritten(span, wroteBytes) && !own.was('asleep', [span[1], span[1]])) return 'run';
  return { doubt: 'It changed at a moment when the run was not seen to write.' };
}

function sharedWith({ writer = 'Someone else' }: Observation): Writer {
  return { doubt: `${writer} changed it while the run could write too.` };
}

function timeOfChange(
  observation: Observation,
  since: number,
): { span: Span; wroteBytes: boolean } {
  const { sighting, changedAt, writtenAt = 0, unchangedAt = since } = observation;
  if (!sighting)
    return {
      span: [Math.min(Math.max(since, unchangedAt), changedAt), changedAt],
      wroteBytes: false,
    };
  const wroteBytes = writtenAt >= since - CLOCK_LAG_MS && writtenAt <= changedAt;
  const at = wroteBytes ? writtenAt : changedAt;
  // Some disks keep times in whole seconds, or in pairs of them.
  return { span: [at, at % 1000 === 0 ? at + 2000 : at], wroteBytes };
}
