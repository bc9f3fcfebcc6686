import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SyntaxNode } from 'unbash';
import { hasErrno } from '../../src/base/codes';
import { unlessThrown } from '../../src/base/unless-thrown';

/** All that a subshell gets a copy of. */
export interface Shell {
  cwd: string;
  variables: Map<string, string>;
  exported: Set<string>;
  functions: Map<string, SyntaxNode>;
  /** `$0`, `$1` and so on. */
  positional: string[];
  status: number;
  /** Those of `set`, by letter, and `pipefail`. */
  options: Set<string>;
  /** For each descriptor of the script, that of this process. */
  streams: number[];
  /** Within a condition, where `set -e` does not apply. */
  isTested: boolean;
  /** Within a pipe or a substitution, whose status mostly goes unseen. */
  isInner?: boolean;
}

/** Unwinds to the loop, the function or the shell that it is for. */
export class Jump extends Error {
  constructor(
    readonly kind: 'break' | 'continue' | 'return' | 'exit',
    readonly status: number,
  ) {
    super(kind);
  }
}

/** Ends the whole script, so that no `!` or `||` can make a success of what was never run. */
export class Unsupported extends Error {}

/** The end of a message about a line that may never have been meant for a POSIX shell. */
export const IF_FOR_CMD = 'If the line is meant for cmd.exe, give the command "shell": "cmd".';

export function copyOf(shell: Shell): Shell {
  return {
    ...shell,
    variables: new Map(shell.variables),
    exported: new Set(shell.exported),
    functions: new Map(shell.functions),
    options: new Set(shell.options),
  };
}

export function print({ streams }: Shell, data: string | Buffer, descriptor = 1): number {
  const bytes = Buffer.from(data);
  for (let at = 0; at < bytes.length;)
    at += patiently(() => writeSync(streams[descriptor] ?? descriptor, bytes, at));
  return 0;
}

export function complain(shell: Shell, message: string, status: number): number {
  print(shell, `sh: ${message}\n`, 2);
  return status;
}

/** Empty at the end of the input. */
export function readSome(descriptor: number, most: number): Buffer {
  const buffer = Buffer.alloc(most);
  return buffer.subarray(
    0,
    patiently(() => readSync(descriptor, buffer, 0, most, null)),
  );
}

export function readAll(descriptor: number): Buffer {
  const pieces: Buffer[] = [];
  while (pieces.at(-1)?.length !== 0) pieces.push(readSome(descriptor, 65_536));
  return Buffer.concat(pieces);
}

/** A file without a name stands in for a pipe, so the reader starts when the writer has ended. */
export function throughPipe<T>(
  write: (descriptor: number) => unknown,
  read: (descriptor: number) => T,
): T {
  const folder = mkdtempSync(join(tmpdir(), 'agent-hooks-'));
  const writer = openSync(join(folder, 'pipe'), 'w');
  const reader = openSync(join(folder, 'pipe'), 'r');
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  // Older Windows keeps the name, and so the folder, until the file is closed.
  unlessThrown(remove);
  try {
    write(writer);
    return read(reader);
  } finally {
    closeSync(writer);
    closeSync(reader);
    remove();
  }
}

function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      // This is how Windows tells that a pipe has ended.
      if (hasErrno(error, 'EOF')) return 0;
      if (!hasErrno(error, 'EAGAIN')) throw error;
      pause(1);
    }
  }
}

export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
