import { basename, isAbsolute, resolve } from 'node:path';
import { statOfTarget } from '../../src/base/file-stats';
import { isInside, posixPath, spelledAsIn } from '../../src/base/paths';
import { unlessThrown } from '../../src/base/unless-thrown';
import { gitNow } from '../../src/git/git';
import type { AttemptPlan } from '../../src/model/contracts/engine-worker';
import type { FindFile } from './read-remarks';

/**
 * A tool names a file from where it runs, `cwd`. A model may also start from the folder or the repository,
 * copy the `b/` of a diff, or give only the end of the path. It is believed only of the project's own files.
 */
export function fileFinder(
  { event, hook }: Pick<AttemptPlan, 'event' | 'hook'>,
  cwd: string,
  namer: 'tool' | 'model',
): FindFile {
  const folder = event.context.workspaceFolder;
  const tops = 'repository_root' in event ? [folder, event.repository_root] : [folder];
  const isOurs = (path: string): boolean =>
    namer === 'tool' || event.files.includes(path) || tops.some((top) => isInside(top, path));
  let listed: Map<string, string[]> | undefined;
  // It takes git, which a gate that did not ask for findings must not wait for.
  const namesakesOf = (name: string): string[] =>
    hook.output === 'problems' || namer === 'model'
      ? ((listed ??= filesByName(folder)).get(basename(name)) ?? [])
      : [];

  function find(name: string): string | undefined {
    const names = namer === 'model' ? spellingsOf(name) : [name];
    const exact = names
      .flatMap((each) => [cwd, ...tops].map((start) => spelledAsIn(folder, resolve(start, each))))
      .find((path) => isFile(path) && isOurs(path));
    if (exact !== undefined) return exact;
    const end = `/${posixPath(name).replace(/^\.\//, '')}`;
    const onlyOne = (paths: string[]): string | undefined => {
      const [first, second] = paths.filter((path) => posixPath(path).endsWith(end) && isFile(path));
      return second === undefined ? first : undefined;
    };
    return onlyOne(event.files) ?? onlyOne(namesakesOf(name));
  }

  const known = new Map<string, string | undefined>();
  return (name) => {
    if (!known.has(name)) known.set(name, name === '' ? undefined : find(name));
    return known.get(name);
  };
}

/** Without a diff's prefix or Markdown's emphasis. Of an absolute path from another checkout, also each end of two parts or more. */
function spellingsOf(name: string): string[] {
  const parts = isAbsolute(name) ? posixPath(name).split('/') : [];
  const ends = parts.slice(2, -1).map((_part, at) => parts.slice(at + 2).join('/'));
  return [name, name.replace(/^[ab]\//, ''), name.replace(/^(_+)(.+?)\1$/, '$2'), ...ends];
}

function isFile(path: string): boolean {
  return unlessThrown(() => statOfTarget(path)?.isFile()) === true;
}

/** Empty outside a repository, and in a very large one. */
function filesByName(folder: string): Map<string, string[]> {
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '-co', '--exclude-standard'];
  const files = new Map<string, string[]>();
  for (const name of new Set(gitNow(folder, args)?.split('\0'))) {
    const path = resolve(folder, name);
    if (!files.get(basename(name))?.push(path)) files.set(basename(name), [path]);
  }
  return files;
}
