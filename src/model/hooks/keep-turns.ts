import type { HookFile } from './hook';

/** The file whose `"keepTurns": false` holds for this folder, if any does. */
export function fileWithoutTurns(files: HookFile[], folder: string): HookFile | undefined {
  return files.find(
    ({ keepTurns, source }) => !keepTurns && (source.scope === 'global' || source.base === folder),
  );
}

/** For a person who connects an agent, or asks about one. `place` is where the copies go. */
export function describeTurns(files: HookFile[], folder: string, place: string): string {
  const off = fileWithoutTurns(files, folder);
  return off
    ? `Turns are not kept, as ${off.source.path} has "keepTurns": false.`
    : `Each turn is kept in ${place}, so that you can undo it. The copies of your files are not redacted, and only you can read them. "keepTurns": false in a hook file switches that off.`;
}
