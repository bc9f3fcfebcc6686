// Decides who made each change to a file. No system tells an ordinary program who wrote a file, so
// this goes by evidence, in this order. Steps 2 to 5 are in `corrections.ts`.
//
//   1. attribute            What writers reported, and failing that who could write at the time, or was saving.
//   2. isByFormatterServer  With the writes in order: a program's write was the run's.
//   3. wasUnreportedSave    With their texts: a write of the run's was a save, so it is merged back in.
//   4. wasWrittenByGit      Before a file is mended: its last write was git's. Step 1 then starts again.
//   5. isDisownedLater      At the end: a later write shows that this one is not the run's to undo.
import { CLOCK_LAG_MS, COARSEST_CLOCK_MS } from '../../base/file-stats';
import { isVersion } from '../store/content';
import { isReportedBy, type Observation, type Writer } from '../store/timeline';
import { withSlowSaves } from './slow-saves';
import type { Author } from './write';
import type { Period, WriteTimes } from './write-times';

export interface Circumstances {
  run: string;
  /** Undefined if the run never could write without announcing it. */
  own: WriteTimes | undefined;
  /** Those of the other runs and turns. */
  rivals: WriteTimes[];
  hasPrograms: boolean;
  hasEditor: boolean;
  startedAt: number;
  /** For a run that was killed: when it can last have been alive. */
  killedBy: number;
}

/** An observation that differs from the one before, which was made at `since`. */
type Change = Observation & { since: number };

/** Who has reported that a write has begun, and not yet that it has ended. */
type Writing = Record<'run' | 'person' | 'us', boolean>;

/** For each observation of one file that `isChange`: who made it. The others get undefined. */
export function attribute(
  observations: Observation[],
  isChange: boolean[],
  known: Circumstances,
): (Author | undefined)[] {
  const ours = observations.filter(({ writer }) => writer === 'us');
  const ourLast = observations.findLastIndex((it) => it.writer === 'us' && it.stage === 'changed');
  // A write of ours may have begun before the span did.
  const writing: Writing = { run: false, person: false, us: ours[0]?.stage === 'changed' };
  const authors: (Author | undefined)[] = [];
  let latest: { index: number; change: Change } | undefined;
  for (const [index, observation] of observations.entries()) {
    if (isChange[index]) {
      const change = { ...observation, since: observations[index - 1]?.at ?? known.startedAt };
      const isOurs = writing.us && index <= ourLast;
      authors[index] = isOurs ? { by: 'settled' } : authorOf(change, writing, known);
      latest = { index, change };
    } else if (latest && isLateReport(observation, latest.change, authors[latest.index])) {
      const author = authorAfterReport(latest.change, observation, writing, known);
      if (author) authors[latest.index] = author;
      // An agent reports its edit when the tool has ended, and by then the file may hold this save.
      if (author && !isReportedBy(known.run, observation))
        latest.change = { ...latest.change, ...observation };
    }
    noteWriting(writing, observation, known.run);
  }
  return withSlowSaves(withOvertakenSaves(authors, observations), observations);
}

/** On a busy machine we may see a save, and then the next, before the editor's report of the first comes. */
function withOvertakenSaves(
  authors: (Author | undefined)[],
  observations: Observation[],
): (Author | undefined)[] {
  const reportedAt = new Map<string | undefined, number>();
  const hashOf = ({ found }: Observation): string | undefined =>
    isVersion(found) ? found?.hash : undefined;
  for (const [index, each] of observations.entries())
    if (each.wasAnnounced && hashOf(each)) reportedAt.set(hashOf(each), index);
  return observations.map((each, index) => {
    const isReportedLater = (reportedAt.get(hashOf(each)) ?? -1) > index;
    return authors[index]?.by === 'program' && isReportedLater ? { by: 'save' } : authors[index];
  });
}

function noteWriting(writing: Writing, observation: Observation, run: string): void {
  const { writer, stage } = observation;
  if (stage === 'shown') return;
  if (isReportedBy(run, observation)) writing.run = stage === 'begun';
  else if (writer === 'person' || writer === 'us') writing[writer] = stage === 'begun';
}

/** The first rule that applies decides. */
function authorOf(change: Change, writing: Writing, known: Circumstances): Author {
  const { writer, stage } = change;
  if (stage === 'changed' && writer && !isReportedBy(known.run, change))
    return reportedAuthor(writer, change, writing, known);
  // The editor empties a file as it saves it.
  if (writing.person && change.isPartial) return { by: 'program' };
  if (change.changedAt > known.killedBy) {
    const doubt = `It changed after ${subjectOf(known)} was killed, and perhaps before too.`;
    const author = { by: 'program', isAfterKill: true } as const;
    return runMayHaveWritten(change, writing, known) ? { ...author, doubt } : author;
  }
  // A run without programs writes only what it announces.
  if (!known.hasPrograms) return { by: writing.run ? 'run' : 'program' };
  if (writing.run && stage !== 'failed') return { by: 'run' };
  return authorByTime(change, known);
}

/** For a change that someone other than the run says they made. The run may still have written just before them. */
function reportedAuthor(
  writer: Writer,
  change: Change,
  writing: Writing,
  known: Circumstances,
): Author {
  const doubtAbout = (who: string): Pick<Author, 'doubt'> =>
    runMayHaveWritten(change, writing, known)
      ? { doubt: `${who} changed it while ${subjectOf(known)} could write too.` }
      : {};
  if (writer === 'git' || writer === 'us') return { by: 'settled' };
  // The file was looked at as this save began, so no write of the run's hides in it.
  if (writer === 'person' && (writing.person || change.wasAnnounced)) return { by: 'save' };
  if (writer === 'person') return { by: 'save', ...doubtAbout('You') };
  if (writer === 'merge') return { by: 'merge', knowsLess: mergeKnowsLess(change, known) };
  return { by: 'program', ...doubtAbout(nameOf(writer)) };
}

/** A run that began later missed saves. One that began earlier takes an agent's write over a save for the person's. */
function mergeKnowsLess({ knowsSince = 0 }: Change, { own, startedAt }: Circumstances): boolean {
  return own?.isTurn ? knowsSince !== startedAt : knowsSince > startedAt;
}

function runMayHaveWritten(change: Change, writing: Writing, { own }: Circumstances): boolean {
  const { path, since, changedAt } = change;
  return writing.run || (own?.mayHaveWritten(path, [since, changedAt], false) ?? false);
}

/** A report can come after we have seen the change that it is about. It never overrules what is certain. */
function isLateReport(report: Observation, change: Change, author: Author | undefined): boolean {
  const isAboutChange = report.stage === 'changed' && report.stamp === change.stamp;
  const isCertain = author?.by === 'settled' || author?.by === 'merge';
  return isAboutChange && !isCertain && report.writer !== 'us';
}

/** Undefined if the late report makes no difference. */
function authorAfterReport(
  change: Change,
  report: Observation,
  writing: Writing,
  known: Circumstances,
): Author | undefined {
  const runClaimedIt = change.stage === 'changed' && isReportedBy(known.run, change);
  const otherClaimedIt = change.stage === 'changed' && !runClaimedIt;
  if (isReportedBy(known.run, report)) {
    // Only an agent reports late. Our own file tools wait until we have looked.
    if (!known.hasPrograms) return undefined;
    return otherClaimedIt ? authorOf(change, { ...writing, run: true }, known) : { by: 'run' };
  }
  if (otherClaimedIt) return undefined;
  return authorOf({ ...change, ...report }, { ...writing, run: runClaimedIt }, known);
}

/** For a change that nobody reported: who could write when it was made? */
function authorByTime(change: Change, known: Circumstances): Author {
  const { own, rivals, hasEditor } = known;
  const { path } = change;
  const { period, wroteBytes } = timeOfChange(change);
  // A hook that this change set off is not its cause, however soon after it began.
  const busy = rivals.filter((rival) => rival.mayHaveWritten(path, period, wroteBytes, change.at));
  const runCouldWrite = own !== undefined && couldWrite(own, path, period, wroteBytes);

  const namesFile = (times?: WriteTimes): boolean => times?.isAbout(path, period) ?? false;
  const isDecidedByName = (rival: WriteTimes): boolean =>
    eachKeepsToItsFiles(own, rival) && namesFile(rival) !== namesFile(own);
  if (busy.some((rival) => isDecidedByName(rival) && namesFile(rival)))
    return { by: 'program', mayBeRun: own?.isTurn === true && runCouldWrite, mayBeRival: true };

  const evidence = {
    // An agent's command often writes one file twice, and its last write must stand.
    mayBeSave: !hasEditor && !own?.isTurn,
    endsStep: own?.endedAfter(change.changedAt),
    isCounted: own?.isCounted,
  };
  const rival = busy.find((each) => !isDecidedByName(each));
  if (rival) {
    const doubt = `${nameOf(rival)} was running when it changed.`;
    return runCouldWrite
      ? { ...evidence, by: 'run', doubt, mayBeRival: true }
      : { by: 'program', doubt, mayBeRival: true };
  }
  if (runCouldWrite)
    return { ...evidence, by: 'run', mayBeAgent: !own.isTurn && busy.some(({ isTurn }) => isTurn) };
  const doubt = `It changed at a moment when ${subjectOf(known)} was not seen to write.`;
  return { ...evidence, by: 'program', doubt };
}

/**
 * A removed file may have gone at any time up to its folder's last change, so a run must have been awake for that
 * change too. A turn need not: it may be long, and to bring a file back takes nothing away.
 */
function couldWrite(own: WriteTimes, path: string, period: Period, wroteBytes: boolean): boolean {
  const [, end] = period;
  if (!own.mayHaveWritten(path, period, wroteBytes)) return false;
  return own.isTurn || !own.was('asleep', [end, end]);
}

/** This is assumed of one hook's runs, as after a Save All, and between an agent and anyone else. */
function eachKeepsToItsFiles(own: WriteTimes | undefined, rival: WriteTimes): boolean {
  return rival.hook === own?.hook || rival.isTurn || own?.isTurn === true;
}

function timeOfChange(change: Change): { period: Period; wroteBytes: boolean } {
  const { found, since, changedAt, mtimeMs = 0, isPartial, unchangedAt } = change;
  if (found === null) {
    const lastSeenAt = Math.max(since, unchangedAt ?? since);
    return { period: [Math.min(lastSeenAt, changedAt), changedAt], wroteBytes: false };
  }
  const wroteBytes = !isPartial && mtimeMs >= since - CLOCK_LAG_MS && mtimeMs <= changedAt;
  const at = wroteBytes ? mtimeMs : changedAt;
  // Some disks keep times in whole seconds, or in pairs of them.
  return { period: [at, at % 1000 === 0 ? at + COARSEST_CLOCK_MS : at], wroteBytes };
}

function subjectOf(known: Circumstances): string {
  return known.own?.isTurn ? 'the turn' : 'the run';
}

function nameOf({ hook }: { hook?: string }): string {
  return hook === undefined ? 'An agent' : `The hook "${hook}"`;
}
