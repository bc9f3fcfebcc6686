// Shows kept changes, as a unified diff or as the two sides of the editor's diff view. All of it is redacted.
import { messageOf } from '../../base/codes';
import { relativePosix, spelledAsIn } from '../../base/paths';
import type { Secrets } from '../../model/hooks/hook';
import type { FileVersions } from '../../model/runs/changes';
import { KnownValues } from '../../redaction/known-values';
import type { Re2 } from '../../redaction/re2';
import { Redactor } from '../../redaction/redactor';
import { merge } from '../merging/merge';
import { isSame } from '../store/content';
import { filesAt, isUnlisted, type KeptFile, type Transition } from '../store/kept-run';
import { MB } from '../store/limits';
import type { Store } from '../store/store';
import { NOTHING_KEPT, type RunReview } from '../undo/run-review';
import { textOf, unifiedDiff, type FileDiff } from './unified-diff';

type Diff = Transition & Pick<FileDiff, 'names'>;
type Redact = (text: string) => string;

/** The editor's host is handed both versions of a file that it shows. */
const MAX_SHOWN_BYTES = 2 * MB;

/** Hides what was a secret during the run, and what is one now. The review must have been opened. */
export function redactionFor(review: RunReview, now: Secrets, re2: Re2): Redact {
  const then = review.read().secrets;
  const patterns = [...new Set([...then.patterns, ...now.patterns])];
  const known = new KnownValues().learn([process.env], [review.workspace]);
  const redactor = new Redactor({ patterns, builtIn: then.builtIn || now.builtIn }, re2, known);
  return (text) => redactor.redact(text);
}

/** One piece for each file: of the run's own changes, or of those that are in doubt. */
export async function* diffOfRun(
  review: RunReview,
  { paths, doubtful = false }: { paths?: string[]; doubtful?: boolean },
  redact: Redact,
): AsyncGenerator<string> {
  const files = filesAt((await review.open()).files, paths).map((file) => ({
    ...file,
    edits: file.edits.filter(({ doubt }) => (doubt !== undefined) === doubtful),
  }));
  yield* diffOfFiles(review.store, review.workspace, files, redact);
}

/** One piece for each file, with all its edits. */
export function* diffOfFiles(
  store: Store,
  workspace: string,
  files: KeptFile[],
  redact: Redact,
): Generator<string> {
  const diffs = files.flatMap((file) =>
    file.notKept === undefined && !isUnlisted(file.path) ? diffsOf(store, workspace, file) : [],
  );
  for (const { names, before, after } of withRenames(store, diffs))
    yield unifiedDiff({ names, before: store.read(before), after: store.read(after) }, redact);
}

/** With the changes that are in doubt, and without those that are known to be someone else's. */
export async function sidesOf(
  review: RunReview,
  path: string,
  secrets: Secrets,
  re2: Re2,
): Promise<FileVersions> {
  const { store, workspace } = review;
  try {
    const [file] = filesAt((await review.open()).files, [path]);
    if (!file || file.notKept !== undefined) return { notShown: file?.notKept ?? NOTHING_KEPT };
    const diffs = diffsOf(store, workspace, file);
    const sides = [store.read(diffs[0]?.before ?? null), store.read(diffs.at(-1)?.after ?? null)];
    if (sides.some((side) => (side?.bytes.length ?? 0) > MAX_SHOWN_BYTES))
      return { notShown: `It is over ${MAX_SHOWN_BYTES / MB} MB. "agent-hooks diff" prints it.` };
    const [before, after] = sides.map(textOf);
    if (before === undefined || after === undefined) return { notShown: 'It is a binary file.' };
    const redact = redactionFor(review, secrets, re2);
    return { before: redact(before), after: redact(after) };
  } catch (error) {
    return { notShown: messageOf(error) };
  }
}

/** As few diffs as show the file's edits, and nothing that others did between them. */
function diffsOf(store: Store, workspace: string, { path, edits }: KeptFile): Diff[] {
  const name = relativePosix(workspace, spelledAsIn(workspace, path));
  const diffs: Diff[] = [];
  for (const { before, after } of edits) {
    const last = diffs.at(-1);
    const earliest = last && merge(store, last.after, last.before, before);
    if (last && earliest && 'version' in earliest)
      Object.assign(last, { before: earliest.version, after });
    else diffs.push({ names: [name, name], before, after });
  }
  return diffs.filter(({ before, after }) => !isSame(before, after));
}

/** A file that went and one that came with the same bytes are shown as one. */
function withRenames(store: Store, diffs: Diff[]): Diff[] {
  const created = new Set(
    diffs.filter(({ before, after }) => !before && after && store.sizeOf(after)),
  );
  const taken = new Set<Diff>();
  const paired = diffs.map((diff): Diff => {
    const renamed = diff.after
      ? undefined
      : [...created].find(({ after }) => after?.hash === diff.before?.hash);
    if (!renamed) return diff;
    created.delete(renamed);
    taken.add(renamed);
    return { names: [diff.names[0], renamed.names[1]], before: diff.before, after: renamed.after };
  });
  return paired.filter((diff) => !taken.has(diff));
}
