import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { entriesOf } from '../base/file-stats';
import { realPath } from '../base/paths';
import { hookFilesIn } from '../config/find-workspace';
import { hookFileIn } from '../config/locations';
import { leftOutContent } from '../git/sparse';
import { printable } from '../model/runs/log';

/** With a global file every check can pass, while the project's guards lie in a file that nothing reads. */
export async function noProjectFile(workspace: string): Promise<string | undefined> {
  if (hookFilesIn(workspace).length > 0 || workspace === realPath(homedir())) return undefined;
  const path = hookFileIn(workspace);
  if ((await leftOutContent(workspace, path)) !== undefined)
    return `This sparse checkout leaves ${path} out, so its hooks are read from git's index. If they need files beside it, run "git sparse-checkout add .kiro".`;
  const misnamed = [dirname(path), join(workspace, 'kiro'), workspace].flatMap(lookAlikesIn)[0];
  const remedy = misnamed
    ? `Nothing reads ${misnamed}. If that holds your hooks, rename it.`
    : 'Run "agent-hooks init" to write one.';
  return `This project has no hooks of its own, as there is no ${path}. ${remedy}`;
}

export async function warnOfNoProjectFile(workspace: string): Promise<void> {
  const message = await noProjectFile(workspace);
  if (message) console.error(printable(message));
}

function lookAlikesIn(folder: string): string[] {
  return entriesOf(folder)
    .filter(({ name }) => /^\.?hooks?\.(?:json|ya?ml)/i.test(name))
    .map(({ name }) => join(folder, name));
}
