import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { entriesOf } from '../base/file-stats';
import { realPath } from '../base/paths';
import { hookFilesIn } from '../config/find-workspace';
import { hookFileIn } from '../config/locations';
import { printable } from '../model/runs/log';

/** With a global file every check can pass, while the project's guards lie in a file that nothing reads. */
export function noProjectFile(workspace: string): string | undefined {
  if (hookFilesIn(workspace).length > 0 || workspace === realPath(homedir())) return undefined;
  const path = hookFileIn(workspace);
  const misnamed = [dirname(path), join(workspace, 'kiro'), workspace].flatMap(lookAlikesIn)[0];
  const remedy = misnamed
    ? `Nothing reads ${misnamed}. If that holds your hooks, rename it.`
    : 'Run "agent-hooks init" to write one.';
  return `This project has no hooks of its own, as there is no ${path}. ${remedy}`;
}

export function warnOfNoProjectFile(workspace: string): void {
  const message = noProjectFile(workspace);
  if (message) console.error(printable(message));
}

function lookAlikesIn(folder: string): string[] {
  return entriesOf(folder)
    .filter(({ name }) => /^\.?hooks?\.(?:json|ya?ml)/i.test(name))
    .map(({ name }) => join(folder, name));
}
