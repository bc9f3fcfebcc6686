import { isSame } from './content';
import type { Edit, KeptFile, KeptRun } from './kept-run';

/** Only a recent one can still be there to be concluded twice. */
const MAX_RECORDINGS = 100;

/** A retry goes on from what the attempt before it left, and an agent's call from the calls before it. */
export function withEarlier(earlier: KeptRun | undefined, later: KeptRun): KeptRun {
  if (!earlier) return later;
  const all = new Map<string, KeptFile>(earlier.files.map((file) => [file.path, file]));
  for (const file of structuredClone(later.files)) {
    const { edits = [], notKept = file.notKept } = all.get(file.path) ?? {};
    const [last, next] = [edits.at(-1), file.edits[0]];
    const follows = last && next && goesOnFrom(last, next);
    if (follows) file.edits[0] = { ...next, before: last.before };
    all.set(file.path, {
      ...file,
      notKept,
      edits: [...edits.slice(0, follows ? -1 : undefined), ...file.edits],
    });
  }
  return {
    ...later,
    recordings: [...earlier.recordings, ...later.recordings].slice(-MAX_RECORDINGS),
    files: [...all.values()].flatMap(withoutIdleEdits).sort((a, b) => (a.path < b.path ? -1 : 1)),
    folders: {
      made: [...earlier.folders.made, ...later.folders.made],
      removed: [...earlier.folders.removed, ...later.folders.removed],
    },
    problem: earlier.problem ?? later.problem,
  };
}

function goesOnFrom(last: Edit, next: Edit): boolean {
  return !last.isUndone && last.doubt === next.doubt && last.after?.hash === next.before?.hash;
}

/** The files of these runs, oldest first, as though one had changed them all. */
export function filesOfAll(runs: Pick<KeptRun, 'files'>[]): KeptFile[] {
  const all = new Map<string, KeptFile>();
  for (const file of runs.flatMap(({ files }) => files)) {
    const { edits = [], notKept = file.notKept } = all.get(file.path) ?? {};
    all.set(file.path, { ...file, notKept, edits: [...edits, ...file.edits] });
  }
  return [...all.values()];
}

/** A later change may have taken an earlier one back. */
export function withoutIdleEdits(file: KeptFile): KeptFile[] {
  const edits = file.edits.filter(
    ({ before, after }) => file.notKept !== undefined || !isSame(before, after),
  );
  return edits.length > 0 ? [{ ...file, edits }] : [];
}
