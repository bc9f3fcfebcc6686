import { extname, join } from 'node:path';
import { entriesOf } from '../../base/file-stats';
import { relativePosix } from '../../base/paths';
import { filesMatching } from '../../engine/matching/files-matching';
import type { Hook } from '../../model/hooks/hook';
import { Re2 } from '../../redaction/re2';

export const DEFAULT_FILE = 'src/app/main.ts';

const MAX_FOLDERS = 2000;
const MAX_CANDIDATES = 300;

/** The relative path of the file in a project whose save starts the most of these hooks. */
export function busiestFile(workspace: string, hooks: Hook[]): string {
  const fallback = join(workspace, DEFAULT_FILE);
  const candidates = [...new Set([...sampleFiles(workspace), fallback])];
  const counts = new Map(candidates.map((path) => [path, 0]));
  const re2 = new Re2();
  for (const hook of hooks) {
    for (const path of filesMatching(hook, workspace, candidates, re2))
      counts.set(path, (counts.get(path) ?? 0) + 1);
  }
  const most = Math.max(...counts.values());
  const busiest = candidates.find((path) => most > 0 && counts.get(path) === most);
  return relativePosix(workspace, busiest ?? fallback);
}

/** One file of each ending from each folder, the shallow ones first. */
function sampleFiles(workspace: string): string[] {
  const found = new Map<string, string>();
  const folders = [workspace];
  for (const folder of folders) {
    for (const entry of entriesOf(folder).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const path = join(folder, entry.name);
      const kind = `${folder}/${extname(entry.name)}`;
      if (entry.isDirectory() && folders.length < MAX_FOLDERS) folders.push(path);
      if (entry.isFile() && !found.has(kind)) found.set(kind, path);
    }
    if (found.size >= MAX_CANDIDATES) break;
  }
  return [...found.values()].slice(0, MAX_CANDIDATES);
}
