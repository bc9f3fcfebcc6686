import { lstat, readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { hasErrno } from '../../src/base/codes';
import { isInside, relativePosix } from '../../src/base/paths';
import { withoutIgnored } from '../../src/git/ignored';
import { HOOK_PATHS, matcherOf, SETTINGS_PATHS } from '../../src/model/protected-paths';
import { ToolError, ToolRefusal } from './tool-error';

const PROTECTED = [...HOOK_PATHS, ...SETTINGS_PATHS];
const isProtectedName = matcherOf(PROTECTED);

/** Which files the tools may touch. Every check is made on the path with its links resolved. */
export class Boundary {
  private constructor(
    readonly root: string,
    private readonly folder: string,
    private readonly hookFiles: string[],
  ) {}

  static async of(folder: string, hookFiles: string[]): Promise<Boundary> {
    return new Boundary(await realpath(folder), folder, hookFiles);
  }

  nameOf(path: string): string {
    return relativePosix(this.root, path);
  }

  /** The path as the editor and the events spell it. */
  inFolder(path: string): string {
    return join(this.folder, this.nameOf(path));
  }

  async forReading(name: string): Promise<string> {
    const path = await resolveLinks(resolve(this.folder, name));
    if (path === undefined || !isInside(this.root, path)) {
      throw new ToolRefusal(`${name} lies outside the project folder.`);
    }
    const isHidden = path !== this.root && (await this.visible([path])).length === 0;
    if (isHidden) throw new ToolRefusal(`${name} is ignored by git, so it is out of reach.`);
    return path;
  }

  async forWriting(name: string): Promise<string> {
    const path = await this.forReading(name);
    // A protected name may be a link to a file of any name.
    const present = new Set((await readdir(this.root)).map(fold));
    const rows = PROTECTED.filter((row) => present.has(fold(row.replace(/\/.*/, ''))));
    const own = rows.flatMap((row) => (row.includes('*') ? [] : join(this.root, row)));
    const targets = await Promise.all([...own, ...new Set(this.hookFiles)].map(resolveLinks));
    const isProtected =
      isProtectedName(fold(this.nameOf(path))) ||
      targets.some((target) => target !== undefined && isInside(fold(target), fold(path)));
    if (isProtected)
      throw new ToolRefusal(`${name} holds settings or hooks, which only a person may change.`);
    return path;
  }

  /** The files below a folder, nearest first. Links are not followed. */
  async *walk(top: string): AsyncGenerator<string> {
    if (!(await lstat(top)).isDirectory()) yield top;
    for (let folders = [top]; folders.length > 0;) {
      const found = new Map<string, boolean>();
      for (const folder of folders) {
        for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
          if (entry.isFile() || entry.isDirectory())
            found.set(join(folder, entry.name), entry.isFile());
        }
      }
      const paths = await this.visible([...found.keys()].sort());
      yield* paths.filter((path) => found.get(path));
      folders = paths.filter((path) => !found.get(path));
    }
  }

  private visible(paths: string[]): Promise<string[]> {
    const outsideGit = paths.filter((path) => !`/${fold(this.nameOf(path))}/`.includes('/.git/'));
    return withoutIgnored(this.root, outsideGit);
  }
}

/** As `realpath`, for a file that may not exist yet. Undefined where a link leads nowhere. */
async function resolveLinks(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasErrno(error, 'ENOENT', 'ENOTDIR')) throw new ToolError('That path cannot be used.');
    const isLink = await lstat(path).then(
      () => true,
      () => false,
    );
    if (isLink || dirname(path) === path) return undefined;
    const parent = await resolveLinks(dirname(path));
    return parent && join(parent, basename(path));
  }
}

/** macOS and Windows ignore letter case, and Windows also trailing dots and stream names. */
function fold(path: string): string {
  return path.toLowerCase().replace(/(?<=[^/\\.])(?:[. ]{1,99}|::?\$\w+)(?=[/\\]|$)/g, '');
}
