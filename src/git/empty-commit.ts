// git tells its hooks nothing of its flags, so they are read from its command line.
import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { textOfFile } from '../base/file-stats';
import { git } from './git';

const MAX_SHELLS = 12;
/** git takes any start of a flag that no other flag has. */
const ALLOWS_EMPTY = /^--(?:am(?:e(?:nd?)?)?|allow-empty)$/;
const TAKES_VALUE = /^(?:-[a-zA-Z]*[mFCct]|--(?:message|file|author|date|trailer))$/;

/**
 * Whether git would make this commit even if it changed nothing: it amends, merges or has `--allow-empty`.
 * `pid` is of a process that git's hook started, and `env` is the hook's.
 */
export async function mayBeEmpty(
  root: string,
  env: NodeJS.ProcessEnv,
  pid: number | undefined,
): Promise<boolean> {
  const ask = async (...args: string[]): Promise<string> =>
    (await git(root, args, { env, accept: [1, 128] })).trim();
  if ((await ask('rev-parse', '--quiet', '--verify', 'MERGE_HEAD')) !== '') return true;
  const words = await gitAbove(pid);
  if (words) return allowsEmpty(words);
  // Where no command line can be seen, an amendment shows in that it keeps the author's date.
  return env.GIT_AUTHOR_DATE === `@${await ask('log', '-1', '--format=%ad', '--date=raw')}`;
}

/** For the words of a git's command line. */
export function allowsEmpty(words: string[]): boolean {
  const start = words.indexOf('commit');
  if (start < 0) return words.includes('merge');
  const flags = words.slice(start + 1, words.includes('--') ? words.indexOf('--') : undefined);
  return flags.some(
    (word, at) => ALLOWS_EMPTY.test(word) && !TAKES_VALUE.test(flags[at - 1] ?? ''),
  );
}

async function gitAbove(start: number | undefined): Promise<string[] | undefined> {
  for (let [pid, depth] = [start, 0]; pid && depth < MAX_SHELLS; depth++) {
    const { parent, words } = await processOf(pid);
    if (basename(words[0] ?? '') === 'git') return words;
    pid = parent;
  }
  return undefined;
}

async function processOf(pid: number): Promise<{ parent?: number; words: string[] }> {
  if (process.platform === 'win32') return { words: [] };
  if (process.platform === 'linux') {
    const parent = /^PPid:\s*(\d+)/m.exec(textOfFile(`/proc/${pid}/status`) ?? '')?.[1];
    return { parent: Number(parent), words: textOfFile(`/proc/${pid}/cmdline`)?.split('\0') ?? [] };
  }
  const args = ['-ww', '-o', 'ppid=', '-o', 'args=', '-p', String(pid)];
  const { stdout } = await promisify(execFile)('/bin/ps', args).catch(() => ({ stdout: '' }));
  const [parent, ...words] = stdout.trim().split(/\s+/);
  return { parent: Number(parent), words };
}
