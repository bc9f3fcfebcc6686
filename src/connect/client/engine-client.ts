import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { errorOf, type Cause } from '../../base/codes';
import { engineLost, MAX_TRIES, SETTLE_MS } from '../../gates/decide';
import type { HookAnswer } from '../../model/answers/answer';
import type { GatePolicies } from '../../model/contracts/gate-calls';
import type { GateReport } from '../../model/runs/gate-report';
import type { Trigger } from '../../model/triggers';
import { tryConnect } from '../socket/address';
import { awaitReply, send } from '../socket/messages';
import { SILENCE_MS, type EngineRequest } from '../socket/protocol';
import { findEngine } from './find-engine';
import type { HostTarget } from './start-host';

const FLUSH_MS = 500;

/** Brings a request to the engine that serves a folder. No request is run twice. */
export class EngineClient {
  /** As the host last gave them. They are exact, where the client can only guess. */
  policies: GatePolicies[] | undefined;
  private socket: Socket | undefined;
  private replied: Promise<unknown> | undefined;

  constructor(
    private readonly target: HostTarget,
    readonly onGate?: (gate: GateReport) => void,
    /** Set once an engine has taken the request and given no answer, be it from the pipe. */
    public failure?: Cause,
  ) {}

  /** Rejects with the cause if no answer can be had. */
  async ask(request: EngineRequest, signal: AbortSignal, trigger?: Trigger): Promise<HookAnswer[]> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      // This is done after a failure too, since the next engine puts unstaged work back.
      const found = await findEngine(this.target, trigger, signal);
      if (!found) continue;
      this.policies = found.policies;
      if (this.failure) break;
      if ('code' in found.engine) throw errorOf(found.engine);
      const answers = await this.askAt(found.engine.address, request, signal);
      if (answers) return answers;
    }
    if (this.failure) throw errorOf(this.failure);
    throw new Error('Its host or its engine keeps going away. Run "agent-hooks doctor".');
  }

  /** Resolves once the engine has finished with the request under way, or has had its time for that. */
  async cancel(): Promise<void> {
    if (!this.socket) return;
    send(this.socket, { type: 'cancel' });
    await Promise.race([this.replied, delay(SETTLE_MS.client, undefined, { ref: false })]);
  }

  note(message: string): void {
    if (this.socket) send(this.socket, { type: 'note', message });
  }

  /** A frozen engine never takes what is still unsent, and the caller waits for this process to end. */
  close(): void {
    const { socket } = this;
    socket?.destroySoon();
    setTimeout(() => socket?.destroy(), FLUSH_MS).unref();
  }

  private async askAt(
    address: string,
    request: EngineRequest,
    signal: AbortSignal,
  ): Promise<HookAnswer[] | undefined> {
    const socket = (this.socket = await tryConnect(address));
    if (!socket) return undefined;
    if (signal.aborted) socket.destroy();
    const progress: { isTaken?: true; gate?: string } = {};
    send(socket, request);
    const reply = await (this.replied = awaitReply(socket, SILENCE_MS.engine, (message) => {
      progress.isTaken = true;
      if (message.type === 'gate') {
        progress.gate = message.gate.hook;
        this.onGate?.(message.gate);
      }
      return message.type === 'answers' || message.type === 'unavailable' ? message : undefined;
    }));
    if (typeof reply === 'object' && reply.type === 'answers') return reply.answers;
    socket.destroy();
    signal.throwIfAborted();
    if (typeof reply === 'object') this.failure = reply.cause;
    else if (progress.isTaken) this.failure = engineLost(reply, progress.gate);
    return undefined;
  }
}
