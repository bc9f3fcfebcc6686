// Gemini CLI tells a hook the name that the model gave, and only then works out which file it means.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { entriesOf } from '../../base/file-stats';
import { compileGlobs } from '../../base/glob';
import { posixPath, relativePosix } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';

/** Gemini CLI searches 50 folders, but passes over more ignored ones than we can tell. */
const MAX_FOLDERS = 500;
const MAX_ENTRIES = 50_000;
const MAX_IGNORE_BYTES = 64 * 1024;

/**
 * The files that Gemini CLI may take a name for, the likeliest first. It drops NULs and a leading
 * `@`, and decodes `%` escapes. To edit, it also searches for a relative name that does not exist.
 */
export function geminiFiles(given: string, cwd: string, isSearched: boolean): string[] {
  const name = withoutMention(given.replaceAll('\0', ''), cwd);
  const direct = decoded(resolve(cwd, name));
  const found = isSearched && !isAbsolute(name) && !existsSync(direct) ? search(cwd, name) : [];
  return found.length > 0 ? found : [direct];
}

export function decoded(path: string): string {
  return unlessThrown(() => resolve(decodeURIComponent(path))) ?? path;
}

/** The `@` stays where it starts a real name, such as that of a package's scope. */
function withoutMention(name: string, cwd: string): string {
  const rest = /^@[\\/]*([^\\/][^]*)$/.exec(name)?.[1];
  if (rest === undefined || existsSync(resolve(cwd, name))) return name;
  const [first = ''] = name.split(/[\\/]/);
  return first !== '@' && existsSync(join(cwd, first)) ? name : rest;
}

/** Breadth first, as Gemini CLI does. Folders that seem ignored get what is left of the bounds. */
function search(root: string, name: string): string[] {
  const ending = name.replaceAll('\\', '/');
  const isIgnored = compileGlobs(['.git', ...ignoreRules(root)]);
  const [likely, unlikely]: [string[], string[]] = [[root], []];
  const found: string[] = [];
  let entriesLeft = MAX_ENTRIES;
  for (let count = 0; count < MAX_FOLDERS && entriesLeft > 0; count++) {
    const folder = likely.shift() ?? (found.length === 0 ? unlikely.shift() : undefined);
    if (folder === undefined) break;
    const entries = entriesOf(folder);
    entriesLeft -= entries.length;
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        const queue = isIgnored(`${relativePosix(root, path)}/\0`) ? unlikely : likely;
        queue.push(path);
      } else if (entry.name === basename(name) && posixPath(path).endsWith(ending)) {
        found.push(path);
      }
    }
  }
  return found;
}

function ignoreRules(root: string): string[] {
  return ['.gitignore', '.geminiignore'].flatMap((name) => {
    try {
      const stats = statSync(join(root, name));
      if (!stats.isFile() || stats.size > MAX_IGNORE_BYTES) return [];
      const lines = readFileSync(join(root, name), 'utf8').split('\n');
      return lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('#'));
    } catch {
      return [];
    }
  });
}
