import { once } from 'node:events';
import { renameSync, rmSync, statSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { CodedError } from '../../base/codes';
import { shortHash } from '../../base/paths';
import { SilenceWatch } from '../../base/silence';
import { engineAddress } from '../../connect/socket/address';
import { SILENCE_MS } from '../../connect/socket/protocol';

interface Listening {
  server: Server;
  address: string;
  /** Of the socket's file, which another engine may have replaced. */
  inode?: number;
}

/** Listens for callers, on one socket for each folder that the host owns. */
export class CallServer {
  /** By folder: where the host listens. */
  private hostAddresses = new Map<string, string>();
  private readonly listening = new Map<string, Promise<Listening>>();
  private isHostSilent = false;
  private readonly hostSilence = new SilenceWatch(SILENCE_MS.engine, () => {
    this.isHostSilent = true;
  });

  constructor(private readonly serve: (socket: Socket, folder: string) => void) {}

  /** Calls that are under way keep their connections, and get their answers. */
  listenBeside(hostAddresses: Map<string, string>): void {
    this.hostAddresses = hostAddresses;
    for (const folder of this.listening.keys()) if (!hostAddresses.has(folder)) this.close(folder);
    // The client that asks for the address hears what went wrong.
    for (const folder of hostAddresses.keys()) this.addressFor(folder).catch(() => undefined);
  }

  /** Listens again if the socket has been removed or replaced. */
  async addressFor(folder: string): Promise<string> {
    const earlier = this.listening.get(folder);
    const known = await earlier?.catch(() => undefined);
    if (known && known.inode === inodeOf(known.address)) return known.address;
    const hostAddress = this.hostAddresses.get(folder);
    if (hostAddress === undefined) throw new CodedError('HOST_STOPPED', 'The folder was given up.');
    if (this.listening.get(folder) !== earlier) return this.addressFor(folder);
    this.close(folder);
    const listening = this.listen(folder, engineAddress(hostAddress));
    this.listening.set(folder, listening);
    return (await listening).address;
  }

  heardFromHost(): void {
    this.isHostSilent = false;
    this.hostSilence.heard();
  }

  dispose(): void {
    this.listenBeside(new Map());
    this.hostSilence.dispose();
  }

  private close(folder: string): void {
    this.listening.get(folder)?.then(
      ({ server }) => server.close(),
      () => undefined,
    );
    this.listening.delete(folder);
  }

  private async listen(folder: string, address: string): Promise<Listening> {
    const server = createServer((socket) => {
      // What is kept for a frozen host would grow without end. A caller that is turned away deals with it.
      if (this.isHostSilent) socket.destroy();
      else this.serve(socket, folder);
    }).on('error', () => undefined);
    if (process.platform === 'win32') {
      await once(server.listen(`${address}-${process.pid}`), 'listening');
      return { server, address: `${address}-${process.pid}` };
    }
    // Closing a server removes the name that it was given, which by then may be the next engine's.
    const draft = join(dirname(address), shortHash(`${address} ${process.pid}`));
    rmSync(draft, { force: true });
    await once(server.listen(draft), 'listening');
    renameSync(draft, address);
    return { server, address, inode: inodeOf(address) };
  }
}

function inodeOf(address: string): number | undefined {
  if (process.platform === 'win32') return undefined;
  return statSync(address, { throwIfNoEntry: false })?.ino;
}
