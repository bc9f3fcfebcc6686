import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { waitForLock } from '../../base/lock';
import { socketAddress, tryConnect, type HostPlace } from '../../connect/socket/address';
import { addAlias } from '../../connect/socket/alias';
import { onMessage, send } from '../../connect/socket/messages';
import type { Trigger } from '../../model/triggers';

/** A host gives a folder up to one of higher rank, which can do more with its events. */
export const RANKS = { headless: 1, untrustedEditor: 2, watch: 3, editor: 4 } as const;

/** Lets the host that asked for the folder take it first. */
const YIELD_MS = 200;
/** No request to a host holds anything of a payload. */
const MAX_REQUEST_BYTES = 1024;

interface OwnershipPorts {
  /** The folder was gained or lost after the first claim. */
  changed(): void;
  failed(error: unknown): void;
  findEngine(socket: Socket, trigger: Trigger | undefined): void;
}

/** One host's claim to one folder. Whoever listens on the folder's socket owns it. */
export class Ownership {
  isOwner = false;
  /** Set while this host listens there. */
  address: string | undefined;
  private server: Server | undefined;
  /** To the owner, or from the hosts that stand by. Each end learns of a change by its closing. */
  private readonly peers = new Set<Socket>();
  private removeAlias: (() => void) | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(
    private readonly place: HostPlace,
    readonly rank: number,
    private readonly ports: OwnershipPorts,
  ) {}

  /** Resolves once this host is the owner, or stands by for one. */
  async claim(): Promise<void> {
    try {
      const address = socketAddress(this.place);
      // Without it, two hosts that both find a stale socket could each remove the other's new one.
      const unlock = process.platform === 'win32' ? undefined : await waitForLock(address);
      const taken = await this.listen(address).finally(unlock);
      if ('listening' in taken) this.server = taken;
      else if (await this.standBy(taken)) {
        await this.claim();
        return;
      }
      this.isOwner = this.server !== undefined;
      if (this.isOwner) this.address = address;
    } catch (error) {
      // Running a hook twice is better than never running it.
      this.isOwner = true;
      this.ports.failed(error);
    }
    if (this.isDisposed) this.release();
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    this.release();
  }

  private async reclaim(): Promise<void> {
    await this.claim();
    if (this.isOwner) this.ports.changed();
  }

  private async listen(address: string): Promise<Server | Socket> {
    const owner =
      (process.platform === 'win32' || existsSync(address)) && (await tryConnect(address));
    if (owner) return owner;
    if (process.platform !== 'win32') rmSync(address, { force: true });
    const server = createServer((socket) => this.accept(socket)).listen(address);
    await once(server, 'listening');
    if (process.platform !== 'win32') this.removeAlias = addAlias(address, this.place);
    return server.on('error', (error) => this.ports.failed(error));
  }

  private accept(socket: Socket): void {
    // A caller that never hangs up must not keep a host from ending.
    socket.unref();
    socket.on('close', () => this.peers.delete(socket));
    onMessage(socket, MAX_REQUEST_BYTES, (request) => {
      if (request.type === 'find') {
        this.ports.findEngine(socket, request.trigger);
      } else if (request.type !== 'claim' || !this.server) {
        socket.destroy();
      } else {
        this.peers.add(socket);
        if (request.rank > this.rank) this.giveWay();
        else send(socket, { type: 'alive' });
      }
    });
  }

  /** Resolves with true if the owner gives way at once. One that hangs is waited for only briefly. */
  private async standBy(owner: Socket): Promise<boolean> {
    this.peers.add(owner.once('close', () => this.peers.delete(owner)));
    send(owner, { type: 'claim', rank: this.rank });
    await new Promise((resolve) => {
      owner
        .on('data', resolve)
        .once('close', resolve)
        .setTimeout(YIELD_MS, () => resolve(undefined));
    });
    if (owner.destroyed) return !this.isDisposed;
    owner.once('close', () => {
      if (!this.isDisposed) void this.reclaim();
    });
    return false;
  }

  private giveWay(): void {
    this.release();
    this.timer = setTimeout(() => void this.reclaim(), YIELD_MS);
    this.ports.changed();
  }

  /** Calls that are under way keep their connections, and get their answers. */
  private release(): void {
    this.isOwner = false;
    this.address = undefined;
    this.removeAlias?.();
    this.removeAlias = undefined;
    this.server?.close();
    this.server = undefined;
    for (const peer of this.peers) peer.destroy();
  }
}
