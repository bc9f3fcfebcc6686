import type { ChildProcess } from 'node:child_process';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import type { PipeEnds } from '../../src/model/contracts/engine-worker';

/**
 * Node gives a child sockets, and Linux cannot open a socket as `/dev/stdin` or `/dev/stdout`. Node
 * cannot make a pipe either, but a shell makes one for each here-document, without a fork, and its
 * other end can be opened through `/proc`. Before 5.1, bash uses a file and needs another way.
 * The shell prints one character, which says whether the pipes are on descriptors 4 to 6.
 */
export const OFFER_PIPES = `{ command exec 4<<E 5<<E 6<<E; } 2>/dev/null

E

E

E
[ -p /proc/self/fd/6 ] || [ -z "$BASH" ] || { set +o posix; eval 'exec 4< <(echo) 5< <(echo) 6< <(echo)'; }
if [ -p /proc/self/fd/6 ] && read -r _ <&4 && read -r _ <&5 && read -r _ <&6 &&
command exec 5>/proc/self/fd/5 6>/proc/self/fd/6; then printf y; else printf n; fi`;

/** Waits to hear whether the other ends were opened. If not, the command keeps the sockets. */
export const TAKE_PIPES = `read -r _hook || exit; [ "$_hook" = n ] || exec <&4 >&5 2>&6; exec 4<&- 5>&- 6>&-`;

export type PipeOpener = (pid: number) => Promise<PipeEnds | undefined>;

interface Stdio {
  stdin: Writable | null;
  stdout: Readable | null;
  stderr: Readable | null;
}

/** Our half of the exchange with a shell that runs the two scripts above. */
export async function acceptPipes(child: ChildProcess, open: PipeOpener): Promise<Stdio> {
  const offer = await new Promise<unknown>((resolve) => {
    child.stdout?.once('data', resolve).once('close', resolve);
  });
  const ends = String(offer) === 'y' && child.pid ? await open(child.pid) : undefined;
  child.stdin?.on('error', () => undefined).write(ends ? 'y\n' : 'n\n');
  if (!ends) return child;
  return {
    stdin: new Socket({ fd: ends.stdin, readable: false, writable: true }),
    stdout: new Socket({ fd: ends.stdout, readable: true, writable: false }),
    stderr: new Socket({ fd: ends.stderr, readable: true, writable: false }),
  };
}
