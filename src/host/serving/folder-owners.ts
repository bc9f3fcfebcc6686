import type { Socket } from 'node:net';
import { messageOf } from '../../base/codes';
import { send, withHeartbeat } from '../../connect/socket/messages';
import { CALLER_LEFT } from '../../gates/decide';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { Trigger } from '../../model/triggers';
import type { HostOptions } from '../options';
import type { Gatekeeper } from './gatekeeper';
import { Ownership, RANKS } from './ownership';

interface OwnerPorts {
  gatekeeper: Gatekeeper;
  /** A folder was gained or lost. */
  changed(): void;
  log(entry: LogEntry): void;
}

/** Claims a host's folders, and tells the callers of those that it owns where the engine is. */
export class FolderOwners {
  private readonly claims = new Map<string, Ownership>();
  private readonly called = new WeakSet<Ownership>();

  constructor(private readonly ports: OwnerPorts) {}

  /** By folder: where this host listens. */
  get addresses(): Map<string, string> {
    return new Map(
      [...this.claims].flatMap(([folder, { address }]) => (address ? [[folder, address]] : [])),
    );
  }

  /** Whether a caller has come for a folder that is still this host's. */
  get hasCallers(): boolean {
    return [...this.claims.values()].some((claim) => claim.isOwner && this.called.has(claim));
  }

  /** A host that claims nothing, such as a one-off command's, has no rival. */
  owns(folder: string): boolean {
    return this.claims.get(folder)?.isOwner ?? true;
  }

  async sync(
    folders: readonly string[],
    { role, isTrusted, stateRoot, isGlobalOnly }: HostOptions,
  ): Promise<void> {
    if (role === undefined) return;
    const rank = RANKS[isTrusted ? role : 'untrustedEditor'];
    for (const [folder, claim] of this.claims) {
      if (folders.includes(folder) && claim.rank === rank) continue;
      claim.dispose();
      this.claims.delete(folder);
    }
    for (const folder of folders) {
      if (this.claims.has(folder)) continue;
      const claim = new Ownership({ stateRoot, workspace: folder, isGlobalOnly }, rank, {
        changed: () => this.ports.changed(),
        findEngine: (socket, trigger) => {
          this.called.add(claim);
          void this.findEngine(socket, trigger, folder, claim);
        },
        failed: (error) => {
          const message = `Agents cannot reach this host for ${folder}. ${messageOf(error)}`;
          this.ports.log(logEntry('error', message, { code: 'LISTENER_FAILED' }));
        },
      });
      this.claims.set(folder, claim);
      await claim.claim();
    }
  }

  /** Gives every folder up for good. */
  giveUp(): void {
    for (const claim of this.claims.values()) claim.dispose();
  }

  private async findEngine(
    socket: Socket,
    trigger: Trigger | undefined,
    folder: string,
    claim: Ownership,
  ): Promise<void> {
    const { gatekeeper } = this.ports;
    const left = new AbortController();
    socket.once('close', () => left.abort(CALLER_LEFT));
    const engine = await withHeartbeat(socket, () => gatekeeper.findEngine(folder, left.signal));
    // The client then asks the folder's next owner.
    if (!claim.isOwner) socket.destroy();
    send(socket, { type: 'found', engine, policies: gatekeeper.policiesOn(folder, trigger) });
  }
}
