import { posixPath } from '../../base/paths';
import { singleQuoted } from '../../base/single-quoted';

export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : singleQuoted(text);
}

/** How an agent's entry for this workspace ends in its JSON file, in each shell's quoting. */
export function entryEndings(workspace: string): string[] {
  // An earlier version kept the editor's lower-case letter for the drive.
  const spellings = [workspace, workspace.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())];
  const words = spellings.flatMap((path) => [shellWord(path), `"${path}"`, `"${posixPath(path)}"`]);
  const endings = [...new Set(words)].map((word) => JSON.stringify(`--workspace ${word}`).slice(1));
  // On Windows, a guarded entry goes on with what to do if the launcher is gone.
  return endings.flatMap((ending) => [ending, `${ending.slice(0, -1)} ; exit `]);
}
