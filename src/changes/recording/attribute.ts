// Decides whose each change to a file was. No system tells an ordinary program who wrote a file, so
// this goes by what writers reported, and failing that by who could write at the time.
import { CLOCK_LAG_MS } from '../../base/file-stats';
import type { Write } from '../merging/reconcile';
import type { Observation } from '../store/timeline';
import type { Period, WriteTimes } from './write-times';

export type Author = Omit<Write, 'found' | 'isPartial'>;

export interface Circumstances {
  run: string;
  /** Undefined if the run never could write without announcing it. */
  own: WriteTimes | undefined;
  rivals: WriteTimes[];
  hasPrograms: boolean;
  hasEditor: boolean;
  isRoutine: boolean;
  startedAt: number;
  /** For a run that was killed: when it can last have been alive. */
  killedBy: number;
}

/**
 * For each observation of one file: who made the change since the observation before, or undefined if there was
 * none. `differs` tells which observations found one.
 */
export function attribute(
  observations: Observation[],
  differs: boolean[],
  known: Circumstances,
): (Author | undefined)[] {
  const authors: (Author | undefined)[] = [];
  const isOwn = ({ writer }: Observation): boolean =>
    typeof writer === 'object' && writer.run === known.run;
  /** Whose reported writes are under way. Ours may have begun before the run did. */
  const open = { own: false, person: false, us: false };
  open.us = observations.find(({ writer }) => writer === 'us')?.stage === 'changed';
  const ourLast = observations.findLastIndex((it) => it.writer === 'us' && it.stage === 'changed');
  /** The last observation that found a change. */
  let latest: number | undefined;
  for (const [at, observation] of observations.entries()) {
    if (differs[at]) {
      authors[at] = open.us && at <= ourLast ? { by: 'settled' } : authorOf(observation, at);
      latest = at;
    } else if (latest !== undefined) {
      authors[latest] = revise(latest, observation);
    }
    const { writer, stage } = observation;
    const who = isOwn(observation) ? 'own' : (writer === 'person' || writer === 'us') && writer;
    if (who && stage !== 'shown') open[who] = stage === 'begun';
  }
  return authors;

  function authorOf(observation: Observation, at: number, isEditing = open.own): Author {
    const since = observations[at - 1]?.at ?? known.startedAt;
    const { writer, stage, changedAt } = observation;
    const mayHaveWrittenFirst =
      isEditing || known.own?.mayHaveWritten(observation.path, [since, changedAt], false);
    const doubtIfSo = (doubt: string): Partial<Author> => (mayHaveWrittenFirst ? { doubt } : {});
    const shared = (who: string): Partial<Author> =>
      doubtIfSo(`${who} changed it while ${subjectOf(known)} could write too.`);
    if (stage === 'changed' && writer && !isOwn(observation)) {
      if (writer === 'person') return { by: 'save', ...(!open.person && shared('You')) };
      if (writer === 'merge') {
        const { knowsSince = 0 } = observation;
        // An earlier run saw the saves, but takes an agent's write over one for the person's own.
        const isOthers = isTurn(known.own) && knowsSince !== known.startedAt;
        return { by: writer, knowsLess: isOthers || knowsSince > known.startedAt };
      }
      if (typeof writer === 'string') return { by: 'settled' };
      return { by: 'program', ...shared(nameOf(writer)) };
    }
    // The editor empties a file as it saves it.
    if (open.person && observation.isPartial) return { by: 'program' };
    if (changedAt > known.killedBy) {
      const doubt = `It changed after ${subjectOf(known)} was killed, and perhaps before too.`;
      return { by: 'program', ...doubtIfSo(doubt) };
    }
    if (isEditing && (stage !== 'failed' || !known.hasPrograms)) return { by: 'run' };
    return known.hasPrograms ? byTheTime(observation, since, known) : { by: 'program' };
  }

  /** A report can come after we have seen the change that it is about. */
  function revise(index: number, news: Observation): Author | undefined {
    const [seen, author] = [observations[index], authors[index]];
    if (!seen || seen.stamp !== news.stamp || news.stage !== 'changed') return author;
    if (author?.by === 'settled' || author?.by === 'merge' || news.writer === 'us') return author;
    const wasReported = seen.stage === 'changed' && !isOwn(seen);
    if (!isOwn(news))
      return wasReported
        ? author
        : authorOf({ ...seen, ...news }, index, isOwn(seen) && seen.stage === 'changed');
    // Our own tools wait until we have looked. An agent does not.
    if (!known.hasPrograms) return author;
    return wasReported ? authorOf(seen, index, true) : { by: 'run' };
  }
}

function byTheTime(observation: Observation, since: number, known: Circumstances): Author {
  const { own, rivals, hasEditor } = known;
  const { period, wroteBytes } = timeOfChange(observation, since);
  const { path } = observation;
  // A hook that this change set off is not its cause, however soon after it began.
  const busy = rivals.filter((times) =>
    times.mayHaveWritten(path, period, wroteBytes, observation.at),
  );
  const traits = {
    mayBeSave: !hasEditor,
    endsStep: own?.endedAfter(observation.changedAt),
    isCounted: own?.isCounted,
  };
  // Of one hook's runs on several files, as after a Save All, each is taken to work on its own. And
  // between an agent and anyone else, a file is the one's who names it.
  const isAbout = (times?: WriteTimes): boolean => times?.isAbout(path, period) ?? false;
  const isApart = (other: WriteTimes): boolean =>
    (other.hook === own?.hook || isTurn(other) || isTurn(own)) && isAbout(other) !== isAbout(own);
  // A file may have gone at any time up to its folder's last change. That must not be someone else's,
  // but for a turn: it may be long, and to bring a file back takes nothing away.
  const couldWrite =
    own?.mayHaveWritten(path, period, wroteBytes) &&
    (isTurn(own) || !own.was('asleep', [period[1], period[1]]));
  if (busy.some((other) => isApart(other) && isAbout(other)))
    return { by: 'program', mayBeRun: isTurn(own) && couldWrite };
  const rival = busy.find((other) => !isApart(other));
  if (rival) {
    const doubt = `${nameOf(rival)} was running when it changed.`;
    return couldWrite ? { ...traits, by: 'run', doubt } : { by: 'program', doubt };
  }
  if (couldWrite) return { ...traits, by: 'run' };
  return {
    ...traits,
    by: 'program',
    doubt: `It changed at a moment when ${subjectOf(known)} was not seen to write.`,
  };
}

function isTurn(times: WriteTimes | undefined): boolean {
  return times !== undefined && times.hook === undefined;
}

function subjectOf(known: Circumstances): string {
  return isTurn(known.own) ? 'the turn' : 'the run';
}

function nameOf({ hook }: { hook?: string }): string {
  return hook === undefined ? 'An agent' : `The hook "${hook}"`;
}

function timeOfChange(
  { found, changedAt, mtimeMs = 0, isPartial, unchangedAt }: Observation,
  since: number,
): { period: Period; wroteBytes: boolean } {
  if (found === null) {
    const from = Math.min(Math.max(since, unchangedAt ?? since), changedAt);
    return { period: [from, changedAt], wroteBytes: false };
  }
  const wroteBytes = !isPartial && mtimeMs >= since - CLOCK_LAG_MS && mtimeMs <= changedAt;
  const at = wroteBytes ? mtimeMs : changedAt;
  // Some disks keep times in whole seconds, or in pairs of them.
  return { period: [at, at % 1000 === 0 ? at + 2000 : at], wroteBytes };
}
