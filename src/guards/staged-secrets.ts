// `git add -A` names no file, and still commits a `.env` that nothing ignores.
import { join } from 'node:path';
import { entriesOf, textOfFile } from '../base/file-stats';
import { compileName } from '../base/glob';
import { git } from '../git/git';
import { isComputed, pathAt } from '../shell/computed';
import { gitFolderOf } from '../shell/git-file-use';
import { has } from '../shell/options';
import type { Command } from '../shell/reading';
import { holderOf } from './destructive/repositories';
import { isSecretPath } from './secret-paths';

const MAX_FOLDERS = 8;

/**
 * The new files of secrets that lie right in a folder which the command adds. Agents run it all the
 * time, so git is asked only if there is one that the `.gitignore` beside it does not plainly cover.
 */
export async function stagedSecrets(command: Command): Promise<string[]> {
  const [subcommand, ...paths] = command.program === 'git' ? command.operands : [];
  if (subcommand !== 'add' || command.isElsewhere || has(command, 'update', 'dry-run')) return [];
  const start = gitFolderOf(command);
  if (isComputed(start)) return [];
  const isWhole = paths.length === 0 && has(command, 'all');
  const folders = isWhole ? [holderOf(start) ?? start] : paths.map((path) => pathAt(start, path));
  const isForced = has(command, 'force');
  const found: string[] = [];
  for (const folder of folders.filter((path) => !isComputed(path)).slice(0, MAX_FOLDERS)) {
    const secrets = entriesOf(folder).flatMap((entry) =>
      entry.isFile() && isSecretPath(entry.name) ? entry.name : [],
    );
    const names = isForced || secrets.length === 0 ? secrets : notPlainlyIgnored(folder, secrets);
    if (names.length === 0) continue;
    const flags = ['-z', '--others', ...(isForced ? [] : ['--exclude-standard'])];
    const args = ['--literal-pathspecs', 'ls-files', ...flags, '--', ...names];
    // Where git cannot list, it cannot add either.
    const listed = await git(folder, args).catch(() => '');
    found.push(...listed.split('\0').flatMap((name) => (name ? join(folder, name) : [])));
  }
  return found;
}

function notPlainlyIgnored(folder: string, names: string[]): string[] {
  const lines = (textOfFile(join(folder, '.gitignore')) ?? '').split(/\r?\n/);
  const rules = lines
    .filter((line) => /^!?\/?[\w.*-]+$/.test(line))
    .map((line) => ({
      keeps: line.startsWith('!'),
      fits: compileName(line.replace(/^!?\/?/, '')),
    }));
  return names.filter((name) => rules.findLast(({ fits }) => fits(name))?.keeps ?? true);
}
