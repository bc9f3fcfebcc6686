// Which files a hook runs from. Nothing can be run to find that out, so it follows the paths and the
// imports that the hook names, and that the scripts which it reaches name in turn.
import { homedir } from 'node:os';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { namesIn, statOfTarget, textOfFile } from '../../base/file-stats';
import { parseJson, textAt } from '../../base/json';
import { isInside, realPath } from '../../base/paths';
import type { Hook } from '../../model/hooks/hook';
import { filesLoadedBy } from '../../model/hooks/scope';

const MAX_SCRIPTS = 200;
const MAX_SCRIPT_BYTES = 256 * 1024;
const SCRIPT = /^\.(?:[cm]?[jt]sx?|py|rb|pl|pm|php|(?:ba|z)?sh|ps1|cmd|bat|lua|awk|jq)$/;
const WORD = /[^\s'"`;|&<>(),=:*?[\]]+/g;
const QUOTED = /(?<=(['"]))[^'"\n]+(?=\1)/g;
/** Up to the end of a variable or a substitution, which is taken to name one of the usual folders. */
const COMPUTED_START = /^(?:.*[})]|.*\$\w+|~)[\\/]/;
const IMPORTS = /\b(?:import|from|require\w*|source|use|include)\b|\s-m\s/;

/** Text that names files, and the folders from which its relative paths may start. */
export interface Mentions {
  text: string;
  folders: string[];
}

/** `workspace` is where the hook would run. */
export function mentionsOf(hook: Hook, workspace: string): Mentions {
  const { base } = hook.source;
  const folders = [base, workspace].flatMap((it) => [it, resolve(it, hook.cwd ?? '.')]);
  const commands = hook.steps.flatMap((step) => (step.type === 'command' ? step.command : []));
  const words = [...commands, ...Object.values(hook.env), ...filesLoadedBy(hook)];
  const packageScripts = /\b(?:npm|pnpm|yarn|bun)\b/.test(commands.join(' '))
    ? folders.flatMap((folder) => scriptsCalled(commands.join(' '), folder))
    : [];
  const text = [...words, ...packageScripts].map((word) => `${word} "${word}"`).join('\n');
  return { text, folders };
}

/** Those of `candidates`, which are real paths, that the mentions lead to. A candidate need not exist. */
export function usedAmong(candidates: string[], mentions: Mentions[]): string[] {
  if (candidates.length === 0) return [];
  const listing = lister(candidates);
  const reached = new Set<string>();
  const queue = mentions.map(({ text, folders }) => ({
    text,
    folders: [...new Set(folders.map(realPath))],
    own: undefined as string | undefined,
  }));
  for (const { text, folders, own } of queue) {
    const starts = own === undefined ? folders : [own, ...folders];
    const found = pathsIn(text, starts, listing);
    if (own !== undefined) found.push(...joinedIn(text, own, folders.includes(own), candidates));
    for (const path of found.flatMap((it) => [it, realPath(it)])) {
      if (reached.has(path)) continue;
      reached.add(path);
      const script = queue.length < MAX_SCRIPTS ? scriptAt(path) : undefined;
      if (script !== undefined) queue.push({ text: script, folders, own: dirname(path) });
    }
  }
  return candidates.filter((path) => reached.has(path));
}

function pathsIn(text: string, starts: string[], listing: (folder: string) => string[]): string[] {
  const paths: string[] = [];
  const seen = new Set<string>();
  for (const line of text.split('\n')) {
    const isImport = IMPORTS.test(line);
    for (const word of [...(line.match(WORD) ?? []), ...(line.match(QUOTED) ?? [])]) {
      if (!(isImport || /[./\\]/.test(word)) || seen.has(`${+isImport}${word}`)) continue;
      seen.add(`${+isImport}${word}`);
      const plain = word.replace(COMPUTED_START, '');
      // `$(dirname "$0")/lib.sh` leaves `/lib.sh`, and Python spells `lib/rules.py` as `lib.rules`.
      const spellings = [plain, `./${plain}`, ...(isImport ? [asPythonPath(plain)] : [])];
      const folders = plain === word ? starts : [...starts, homedir()];
      for (const path of new Set(folders.flatMap((it) => spellings.map((to) => resolve(it, to))))) {
        const [folder, name] = [dirname(path), basename(path)];
        for (const other of listing(folder))
          if (other === name || (isImport && isModuleNamed(other, name)))
            paths.push(join(folder, other));
        if (isImport && listing(folder).includes(name))
          for (const inner of listing(path))
            if (isModuleNamed(inner, 'index') || inner === '__init__.py')
              paths.push(join(path, inner));
      }
    }
  }
  return paths;
}

/** Files below a script's own folder whose path it may put together, or whose folder it may list. */
function joinedIn(text: string, own: string, isTop: boolean, candidates: string[]): string[] {
  const words = new Set(text.match(/[\w.-]+/g));
  return candidates.filter((path) => {
    if (!isInside(own, path)) return false;
    const folders = relative(own, path).split(sep).slice(0, -1);
    const isNamed = !isTop || words.has(basename(path));
    return folders.length > 0 && isNamed && folders.every((folder) => words.has(folder));
  });
}

function asPythonPath(name: string): string {
  return name.replace(/^\.+|\./g, (dots, at: number) =>
    at > 0 ? '/' : `./${'../'.repeat(dots.length - 1)}`,
  );
}

/** An import may leave the ending out, and TypeScript's names the compiled file. */
function isModuleNamed(file: string, name: string): boolean {
  const ending = extname(file);
  const stem = file.slice(0, -ending.length);
  return (SCRIPT.test(ending) || ending === '.json') && stem === name.replace(/\.[cm]?js$/, '');
}

function scriptAt(path: string): string | undefined {
  const ending = extname(path);
  if ((ending !== '' && !SCRIPT.test(ending)) || path.includes(`${sep}node_modules${sep}`))
    return undefined;
  const stats = statOfTarget(path);
  const text = stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? textOfFile(path) : undefined;
  return text?.includes('\0') ? undefined : text;
}

function scriptsCalled(command: string, folder: string): string[] {
  const manifest = parseJson(textOfFile(join(folder, 'package.json')) ?? '');
  const lines = command.split(/\s+/).flatMap((word) => textAt(manifest, 'scripts', word) ?? []);
  return lines.length > 0 ? ['package.json', ...lines] : [];
}

function lister(candidates: string[]): (folder: string) => string[] {
  const listings = new Map<string, string[]>();
  return (folder) => {
    const names = listings.get(folder) ?? [
      ...namesIn(folder),
      ...candidates.flatMap((path) => (dirname(path) === folder ? basename(path) : [])),
    ];
    listings.set(folder, names);
    return names;
  };
}
