import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { hasErrno } from '../base/codes';
import { decodeNames } from '../base/file-names';
import { systemProgram } from '../base/find-program';
import { LIMITS } from '../base/limits';
import { withoutRedirects } from './inherited-variables';

const TIMEOUT_MS = 30_000;
const BLOCKING_TIMEOUT_MS = 3000;

export interface GitOptions {
  input?: string | Buffer;
  signal?: AbortSignal;
  /** Exit codes besides 0 that are answers, not failures. */
  accept?: number[];
  maxBytes?: number;
  timeoutMs?: number;
  indexFile?: string;
  /** In place of this process's. */
  env?: NodeJS.ProcessEnv;
}

export class GitOutputTooLarge extends Error {}

/** Runs git without its pager, its file monitor, or a lock that could get in the user's way. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString();
}

/** For output that holds the names of files, which need not be UTF-8. */
export async function gitNames(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return decodeNames(await gitBytes(cwd, args, options));
}

/** For matching, which cannot wait. It holds up the thread. Undefined if git fails or finds nothing. */
export function gitNow(cwd: string, args: string[]): string | undefined {
  const env = withoutRedirects(process.env);
  const settings = { cwd, env, timeout: BLOCKING_TIMEOUT_MS, windowsHide: true };
  const { status, stdout } = spawnSync(systemProgram('git', env), args, settings);
  return status === 0 ? stdout.toString() : undefined;
}

export function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { input, signal, accept = [], maxBytes: maxBuffer = LIMITS.eventBytes } = options;
  const timeout = options.timeoutMs ?? TIMEOUT_MS;
  const env = {
    ...withoutRedirects(options.env ?? process.env),
    GIT_OPTIONAL_LOCKS: '0',
    LC_ALL: 'C',
    GIT_INDEX_FILE: options.indexFile,
  };
  const safe = ['--no-pager', '-c', 'core.fsmonitor=false', '-c', 'log.showSignature=false'];
  return new Promise((resolve, reject) => {
    const settings = { cwd, env, signal, maxBuffer, timeout, windowsHide: true };
    const child = execFile(
      systemProgram('git', env),
      [...safe, ...args],
      { ...settings, encoding: 'buffer' },
      (error, stdout, stderr) => {
        if (!error || accept.includes(Number(error.code ?? NaN))) resolve(stdout);
        else reject(explain(error, cwd, stderr.toString()));
      },
    );
    child.stdin?.on('error', () => undefined).end(input);
  });
}

function explain(error: Error, cwd: string, stderr: string): Error {
  if (hasErrno(error, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')) {
    return new GitOutputTooLarge(`git printed more than can be used in ${cwd}.`);
  }
  if (!existsSync(cwd)) return new Error(`The folder ${cwd} does not exist.`);
  if (hasErrno(error, 'ENOENT')) return new Error('git was not found. Install it, or fix PATH.');
  return new Error(`git failed in ${cwd}: ${stderr.trim() || error.message}`, { cause: error });
}
