import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { keepingMark } from '../../base/text';
import { LEFTHOOK_FILES } from '../../model/protected-paths';
import { GIT_HOOK_NAMES, GIT_HOOKS, type GitHookName } from '../git-hooks';
import { ifInstalled } from '../git-hooks/hook-list';
import type { LefthookCommand } from './lefthook-yaml';
import type { Addition } from './reversible';

/** lefthook merges this uncommitted file over the shared one. */
export function lefthookPath(top: string): string {
  return join(top, presentIn(top, LEFTHOOK_FILES.local) ?? newLocalName(top));
}

export function newLocalName(top: string): string {
  const dot = presentIn(top, LEFTHOOK_FILES.shared)?.startsWith('.lefthook') ? '.' : '';
  return `${dot}lefthook-local.yml`;
}

function presentIn(top: string, names: string[]): string | undefined {
  return names.find((name) => existsSync(join(top, name)));
}

/** Adds a command for each of these hooks, and removes those of all. */
export function lefthookFile(path: string, names: GitHookName[]): Addition {
  // Each engine asks where this file is, and only `install` and `uninstall` need the parser.
  const yaml = (): Promise<typeof import('./lefthook-yaml')> => import('./lefthook-yaml');
  const isYaml = /\.ya?ml$/.test(path);
  return {
    path,
    async add(text = '') {
      // lefthook reads only one local file, so a second one would switch off the user's.
      if (!isYaml)
        throw new Error(
          `Only YAML can be edited, and lefthook reads ${path}. Rewrite that as a .yml file, and try again.`,
        );
      const { addCommand } = await yaml();
      return keepingMark(text, (rest) =>
        names.reduce(
          (edited, name) => addCommand(path, edited, name, commandFor(name, path)),
          rest,
        ),
      );
    },
    async remove(text) {
      if (!isYaml) return text;
      const { removeCommand } = await yaml();
      return keepingMark(text, (rest) =>
        GIT_HOOK_NAMES.reduce<string | undefined>(
          (edited, name) => edited && removeCommand(path, edited, commandFor(name, path).run),
          rest,
        ),
      );
    },
  };
}

function commandFor(name: GitHookName, path: string): LefthookCommand {
  const { argumentCount, readsStdin } = GIT_HOOKS[name];
  const args = Array.from({ length: argumentCount }, (_none, index) => ` "{${index + 1}}"`);
  const run = ifInstalled(name, `sh "$f"${args.join('')}`);
  const isBelowTop = basename(dirname(path)) === '.config' && !existsSync(join(path, '../.git'));
  // lefthook skips a command when it finds no files to push, as for a tag, unless it has its own.
  return readsStdin
    ? {
        run: `${run} # {files}`,
        files: `echo ${isBelowTop ? '.config/' : ''}${basename(path)}`,
        use_stdin: true,
      }
    : { run };
}
