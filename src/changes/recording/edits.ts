import { isExecutable, isLink, isSame, type Content } from '../content';
import { contentOf, type Found } from '../snapshot/earlier-content';
import { TOO_MUCH } from '../snapshot/sighting';
import type { Edit, KeptFile, RunFolder, Version } from '../store';
import { attribute, type Circumstances, type Writer } from './attribute';
import type { Observation } from './trail';

const UNCOVERED =
  'It lies outside the folder, or in build output or a large ignored folder, where nothing is copied before a run.';
/** Stands in an edit for a content that was not kept. */
const UNKNOWN: Version = { hash: '', mode: 0 };

interface Change {
  before: Found;
  after: Found;
  doubt?: string;
}

/** Turns the observations of each file into the edits that may be the run's, and keeps their contents. */
export class EditKeeper {
  constructor(
    private readonly folder: RunFolder,
    private readonly circumstances: Circumstances,
    private room: number,
  ) {}

  /** `earlier` is undefined for a file that no snapshot covers. */
  keep(
    observations: Observation[],
    earlier: { found: Found; isFromGit?: boolean } | undefined,
  ): KeptFile | undefined {
    const [first] = observations;
    if (!first) return undefined;
    const found = observations.map((observation) => contentOf(observation.sighting));
    const start = earlier ? withLikelyMode(earlier, found[0]) : this.startOf(observations, found);
    const differs = observations.map((observation, at) => {
      if (at === 0)
        return start !== found[0]
          ? isOther(start, found[0])
          : earlier !== undefined && typeof start === 'string';
      const isUnknown = typeof found[at] === 'string' || typeof found[at - 1] === 'string';
      return isUnknown
        ? observation.sighting?.stamp !== observations[at - 1]?.sighting?.stamp
        : isOther(found[at - 1], found[at]);
    });
    const changes = joined([start, ...found], attribute(observations, differs, this.circumstances));
    return changes.length === 0 ? undefined : this.store(first.path, changes);
  }

  /** The first observation stands in for a snapshot, unless an agent's edit was there before it. */
  private startOf(observations: Observation[], found: Found[]): Found {
    const end = observations.findIndex(({ occasion }) => occasion === 'changed');
    const isLate =
      end >= 0 && observations[end]?.sighting?.stamp === observations[0]?.sighting?.stamp;
    return isLate && this.circumstances.hasPrograms ? UNCOVERED : (found[0] ?? null);
  }

  private store(path: string, changes: Change[]): KeptFile {
    const sides = changes.flatMap(({ before, after }) => [before, after]);
    const bytes = sides.reduce((sum, side) => sum + (isContent(side) ? side.bytes.length : 0), 0);
    const notKept =
      sides.find((side) => typeof side === 'string') ?? (bytes > this.room ? TOO_MUCH : undefined);
    if (notKept === undefined) this.room -= bytes;
    const versionOf = (side: Found): Version =>
      side === null
        ? null
        : notKept === undefined && isContent(side)
          ? this.folder.keep(side)
          : UNKNOWN;
    const edits = changes.map(({ before, after, doubt }): Edit => ({
      before: versionOf(before),
      after: versionOf(after),
      doubt,
    }));
    return { path, edits, notKept };
  }
}

/** Makes one change of those that follow each other with the same standing. */
function joined(versions: Found[], writers: (Writer | undefined)[]): Change[] {
  const changes: Change[] = [];
  let open: Change | undefined;
  for (const [at, writer] of writers.entries()) {
    if (writer === 'other') open = undefined;
    if (writer === undefined || writer === 'other') continue;
    const doubt = writer === 'run' ? undefined : writer.doubt;
    const after = versions[at + 1] ?? null;
    if (open && (open.doubt === undefined) === (doubt === undefined)) open.after = after;
    else changes.push((open = { before: versions[at] ?? null, after, doubt }));
  }
  return changes.filter(({ before, after }) => isOther(before, after));
}

/** git knows only the execute bit. The rest of a mode is taken to be as it is now. */
function withLikelyMode(
  { found, isFromGit }: { found: Found; isFromGit?: boolean },
  now: Found | undefined,
): Found {
  if (!isFromGit || !isContent(found) || !isContent(now) || isLink(found) !== isLink(now))
    return found;
  if (isExecutable(found) === isExecutable(now) || process.platform === 'win32' || isLink(now))
    return { ...found, mode: now.mode };
  return {
    ...found,
    mode: isExecutable(found) ? now.mode | ((now.mode & 0o444) >> 2) : now.mode & ~0o111,
  };
}

/** What is not known counts as different. */
function isOther(a: Found | undefined, b: Found | undefined): boolean {
  return typeof a === 'string' || typeof b === 'string' || !isSame(a ?? null, b ?? null);
}

function isContent(found: Found | undefined): found is Content {
  return typeof found === 'object' && found !== null;
}
