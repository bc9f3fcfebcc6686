import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Trigger } from '../../model/triggers';
import { connectToOwner, socketAddress } from '../socket/address';
import { endHeadlessHost } from '../socket/headless-mark';
import { awaitReply, send } from '../socket/messages';
import { SILENCE_MS, type HostReply } from '../socket/protocol';
import { startHost, type HostTarget } from './start-host';

export type Found = Extract<HostReply, { type: 'found' }>;

/**
 * Asks the folder's host for an engine, and starts a headless host if there is none. The host
 * replaces an engine that is dead or frozen. Undefined if the host goes away meanwhile.
 */
export async function findEngine(
  target: HostTarget,
  trigger: Trigger | undefined,
  signal: AbortSignal,
): Promise<Found | undefined> {
  const { workspace, scope } = target;
  if (!existsSync(workspace)) {
    throw new Error(
      `They were installed for ${workspace}, which is gone. Run "agent-hooks install" again.`,
    );
  }
  // A call for the global hooks may use the folder's host, but must start none that loads its files.
  const owner = await connectToOwner(target);
  const place = { ...target, isGlobalOnly: !owner && scope === 'global' };
  const socket: Socket = owner ?? (await startHost(place, signal));
  const hangUp = (): void => void socket.destroy();
  signal.addEventListener('abort', hangUp);
  if (signal.aborted) hangUp();
  send(socket, { type: 'find', trigger });
  const reply = await awaitReply(socket, SILENCE_MS.host, (message) =>
    message.type === 'found' ? message : undefined,
  );
  hangUp();
  signal.throwIfAborted();
  if (reply !== 'silent') return reply === 'closed' ? undefined : reply;
  const remedy = endHeadlessHost(socketAddress(place))
    ? 'It has been ended, and the next call starts another. Try again.'
    : 'Restart the editor, or end "agent-hooks watch".';
  throw new Error(
    `The host that serves this folder has not responded for ${SILENCE_MS.host / 1000} s. ${remedy}`,
  );
}
