import { realPath, spelledAsIn } from '../../base/paths';
import { MAX_LISTED_FILES, type FileChange } from '../../model/runs/changes';
import type { FileTraces } from '../../model/runs/live-run';
import { isUnlisted, isCertain, type KeptFile, type KeptRun } from './kept-run';

/** What a run's record says of its changes. `announced` are the files that it said it had changed, which come first. */
export function fileTracesOf(
  kept: KeptRun | undefined,
  workspace: string,
  announced: string[] = [],
): FileTraces {
  const { files = [], clashes = [], problem, isRoutine } = kept ?? {};
  const said = new Map(announced.map((path, place) => [realPath(path), place]));
  const placeOf = ({ path }: KeptFile): number => said.get(path) ?? announced.length;
  const inOrder = files
    .filter(({ path }) => !isUnlisted(path))
    .sort((a, b) => placeOf(a) - placeOf(b));
  const listed = (isListed: (file: KeptFile) => boolean): string[] | undefined => {
    const paths = inOrder.filter(isListed).slice(0, MAX_LISTED_FILES);
    return paths.length > 0 ? paths.map(({ path }) => spelledAsIn(workspace, path)) : undefined;
  };
  const [lost, ...more] = files.filter(({ notKept }) => notKept !== undefined);
  const others = more.length > 0 ? ` and ${more.length} more` : '';
  return {
    changedFiles: listed(({ path, edits }) => said.has(path) || edits.some(isCertain)),
    doubtfulFiles: listed(({ edits }) => !edits.every(isCertain)),
    clashedFiles:
      clashes.length > 0 ? clashes.map((path) => spelledAsIn(workspace, path)) : undefined,
    routine: isRoutine || undefined,
    cannotUndo:
      problem ??
      (lost &&
        `No copy was kept of ${spelledAsIn(workspace, lost.path)}${others}. ${lost.notKept ?? ''}`),
  };
}

export function fileChangeOf(file: KeptFile, workspace: string): FileChange {
  const { path, edits, notKept } = file;
  const kind =
    edits[0]?.before === null ? 'created' : edits.at(-1)?.after === null ? 'deleted' : 'changed';
  const doubt = edits.find((edit) => edit.doubt !== undefined)?.doubt;
  return { path: spelledAsIn(workspace, path), kind, isUndone: isUndone(file), doubt, notKept };
}

/** Edits in doubt count only in a file that has no others. */
export function isUndone({ edits }: KeptFile): boolean {
  const own = edits.filter(isCertain);
  return (own.length > 0 ? own : edits).every((edit) => edit.isUndone);
}
