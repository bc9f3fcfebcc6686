import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { CodedError, type Code, hasErrno, messageOf } from '../../src/base/codes';
import { STOP_GRACE_MS } from '../../src/model/contracts/engine-worker';
import type { OutputStream } from '../output';
import { StepFailure } from '../step';
import type { CommandLine } from './command-line';
import { acceptPipes } from './pipes';
import type { ProcessOptions } from './process-options';
import { passPriorityOn } from './priority';
import { killTree, onceWatched, spawnTree } from './process-tree';

/** How long to wait for pipes that a detached descendant holds open. */
export const DRAIN_MS = 100;

/** As a signal's reason, it leaves the process no time to finish what it is doing. */
export const AT_ONCE = new Error('The process was killed.');

interface ProcessRun {
  processOptions: ProcessOptions;
  input: string;
  /** For a server, which would exit at the end of its input. */
  keepsInputOpen?: boolean;
  stdout: OutputStream;
  stderr: OutputStream;
  signal: AbortSignal;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** Ends when the process does, and takes everything that it started with it. */
export async function runProcess(line: CommandLine, run: ProcessRun): Promise<Exit> {
  run.signal.throwIfAborted();
  // Other systems open `/dev/stdout` by copying the descriptor, which works on a socket too.
  const openPipes = process.platform === 'linux' ? run.processOptions.openPipes : undefined;
  const child = await start(line, run.processOptions, openPipes !== undefined);
  const exited = once(child, 'exit');
  passPriorityOn(child);
  const { witness } = run.processOptions;
  if (witness) onceWatched(child, witness.running);
  const { stdin, stdout, stderr } = openPipes ? await acceptPipes(child, openPipes) : child;
  // A command is free not to read its input.
  stdin?.on('error', () => undefined);
  if (run.keepsInputOpen) stdin?.write(run.input);
  else stdin?.end(run.input);
  const pipes = [pipe(stdout, run.stdout), pipe(stderr, run.stderr)];
  if (witness)
    for (const stream of [stdout, stderr])
      stream?.on('data', ({ length }: Buffer) => witness.heard(length));

  let escalation: NodeJS.Timeout | undefined;
  const stop = (): void => {
    killTree(child, run.signal.reason === AT_ONCE ? 'SIGKILL' : 'SIGTERM');
    escalation = setTimeout(() => killTree(child, 'SIGKILL'), STOP_GRACE_MS);
  };
  if (run.signal.aborted) stop();
  run.signal.addEventListener('abort', stop);

  const [code, signal] = (await exited) as [Exit['code'], Exit['signal']];
  run.signal.removeEventListener('abort', stop);
  clearTimeout(escalation);
  killTree(child, 'SIGKILL');
  witness?.running(undefined);

  const closePipes = (): void =>
    [stdin, stdout, stderr, ...child.stdio].forEach((stream) => stream?.destroy());
  // One more poll after the timer, so that a busy thread still reads what is in the pipes.
  const drain = setTimeout(() => setImmediate(closePipes), DRAIN_MS);
  await Promise.all(pipes);
  clearTimeout(drain);
  closePipes();
  return { code, signal };
}

/** Throws unless the process exited with 0. `what` is the subject of the sentence. */
export function requireSuccess({ code, signal }: Exit, what: string, as?: Code): void {
  if (code === 0) return;
  if (code === null) throw new StepFailure(`${what} was killed by ${signal ?? 'a signal'}.`);
  const hints: Record<number, string> = {
    126: ' A program could not be run: check that it is executable.',
    127: ' A program was not found: install it, or give its full path.',
  };
  throw new StepFailure(`${what} exited with code ${code}.${hints[code] ?? ''}`, { code: as });
}

async function start(
  line: CommandLine,
  { cwd, env }: ProcessOptions,
  offersPipes: boolean,
): Promise<ChildProcess> {
  try {
    const child = spawnTree(line, { cwd, env }, offersPipes);
    await once(child, 'spawn');
    return child;
  } catch (error) {
    if (error instanceof CodedError) throw error;
    if (hasErrno(error, 'E2BIG', 'ENAMETOOLONG')) {
      const message =
        'The arguments or "env" are too long for the system. Read the event from stdin.';
      throw new StepFailure(message, { isPermanent: true });
    }
    if (!existsSync(cwd)) throw new StepFailure(`The folder ${cwd} does not exist. Check "cwd".`);
    throw new StepFailure(`The command could not start: ${messageOf(error)}.`);
  }
}

function pipe(source: Readable | null, target: OutputStream): Promise<void> {
  return new Promise((resolve) => {
    if (!source || source.closed) resolve();
    source
      ?.on('data', (chunk: Buffer) => target.write(chunk))
      .on('error', () => undefined)
      .on('close', () => {
        target.end();
        resolve();
      });
  });
}
