// Finds out which of the places that a run names are in files that exist.
import { stat } from 'node:fs/promises';
import { resolve, sep } from 'node:path';
import type { Hook } from '../../model/hooks/hook';
import { repositoryOf } from '../../model/hooks/scope';
import { mentionsIn } from './mentions';

const MAX_NAMES = 5000;
const AT_ONCE = 50;

/** Where a run's relative names start from. */
interface Whereabouts {
  folder: string;
  hook?: Hook;
  /** The run's own files, which it may name by the end of their paths. */
  files: string[];
}

/** By its name in the run's text, the path of each file that is named with a line. */
export type FileLinks = Map<string, string | undefined>;

/** `known` names are not looked up again. */
export async function fileLinksIn(
  texts: string[],
  whereabouts: Whereabouts,
  known: FileLinks = new Map(),
): Promise<FileLinks> {
  const names = new Set<string>();
  for (const mention of mentionsIn(texts.join('\n'))) {
    if (names.size >= MAX_NAMES) break;
    for (const name of mention.names) names.add(name);
  }
  const links: FileLinks = new Map();
  for (const left = [...names]; left.length > 0;) {
    const lookUp = async (name: string): Promise<unknown> =>
      links.set(name, known.has(name) ? known.get(name) : await pathOf(name, whereabouts));
    await Promise.all(left.splice(0, AT_ONCE).map(lookUp));
  }
  return links;
}

async function pathOf(
  written: string,
  { folder, hook, files }: Whereabouts,
): Promise<string | undefined> {
  const name = written.replace(/^file:\/\/(?:\/(?=[a-z]:))?/i, '');
  // On Windows, to look at such a path is to sign in to another machine.
  if (/^[/\\]{2}/.test(name)) return undefined;
  const bases = [
    ...(hook?.cwd === undefined ? [] : [resolve(hook.source.base, hook.cwd)]),
    folder,
    (hook && repositoryOf(hook, folder)) ?? folder,
  ];
  const ending = sep + name.replaceAll('/', sep);
  const own = [...new Set(files.filter((file) => file.endsWith(ending)))];
  const paths = [...bases.map((base) => resolve(base, name)), ...(own.length === 1 ? own : [])];
  for (const path of new Set(paths))
    if ((await stat(path).catch(() => undefined))?.isFile()) return path;
  return undefined;
}
