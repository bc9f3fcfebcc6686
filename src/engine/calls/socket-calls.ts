import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { causeOf, CodedError, type Cause } from '../../base/codes';
import { IMMEDIATE_DISK } from '../../base/disk';
import { LIMITS } from '../../base/limits';
import { areCurrent } from '../../config/files-as-read';
import { onMessage, send, withHeartbeat } from '../../connect/socket/messages';
import type { EngineReply, EngineRequest } from '../../connect/socket/protocol';
import { CALLER_LEFT, requireAnswer } from '../../gates/decide';
import type { HookAnswer } from '../../model/answers/answer';
import type { Call } from '../../model/contracts/gate-calls';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { GateReport } from '../../model/runs/gate-report';
import { isCalledTrigger, TRIGGER_NAMES } from '../../model/triggers';
import type { Outbox } from '../history/outbox';
import type { CallHandler } from './call-handler';
import type { Asking } from './gate-chains';
import type { OpenCalls } from './open-calls';
import { servePiped } from './piped-call';

/** An event holds its payload up to three times: raw, translated and as text. */
const MAX_REQUEST_BYTES = 4 * LIMITS.eventBytes;

interface SocketCallPorts {
  config(): EngineConfig;
  calls: CallHandler;
  openCalls: OpenCalls;
  probe(): Promise<void>;
  outbox: Outbox;
  warn(cause: Cause): void;
  redact(text: string): string;
}

/** Answers the requests that come over the engine's sockets, one on each connection. */
export class SocketCalls {
  private waitingBytes = 0;

  constructor(private readonly ports: SocketCallPorts) {}

  serve(socket: Socket, folder: string): void {
    const { openCalls } = this.ports;
    const left = new AbortController();
    const leave = (): void => left.abort(CALLER_LEFT);
    socket.on('close', leave);
    onMessage(socket, MAX_REQUEST_BYTES, (message) => {
      if (message.type === 'cancel') leave();
      else if (message.type === 'note') this.note(message.message);
      else if (openCalls.isClosed) socket.destroy();
      else
        void openCalls.run(async (abandoned) => {
          abandoned.addEventListener('abort', () => left.abort(abandoned.reason));
          const reply = await this.replyTo(message as EngineRequest, socket, folder, left.signal);
          if (reply) await new Promise<void>((sent) => send(socket, reply, sent));
          else socket.destroy();
        });
    });
  }

  /** Undefined if the request is declined, with nothing done. */
  private async replyTo(
    request: EngineRequest,
    socket: Socket,
    folder: string,
    signal: AbortSignal,
  ): Promise<EngineReply | undefined> {
    const { ports } = this;
    const arrivedAt = Date.now();
    const ask = (calls: Call[], show?: Asking['onGate']): Promise<HookAnswer[]> =>
      this.take(socket, signal, calls[0]?.deadlineMs, async (stopped) => {
        if ('version' in request) ports.outbox.add({ type: 'called', version: request.version });
        const onGate = (gate: GateReport): void => {
          // If this engine dies, the caller can name the gate that was running.
          if (request.type === 'calls' || gate.state === 'running')
            send(socket, { type: 'gate', gate });
          show?.(gate);
        };
        const answers: HookAnswer[] = [];
        for (const call of calls) {
          if (answers.at(-1)?.decision === 'block') break;
          const origin = { uuid: randomUUID(), folder, source: 'cli', arrivedAt } as const;
          answers.push((await ports.calls.decide(origin, known(call), stopped, onGate)).answer);
        }
        return answers;
      });
    try {
      if (request.type === 'piped') {
        const { filesAsRead, isGlobalOnly } = ports.config();
        // The client asks the host first, which loads what has changed. The pipe does not.
        if (!(await areCurrent(filesAsRead, IMMEDIATE_DISK))) return undefined;
        const show = (text: string): void => send(socket, { type: 'show', texts: [text] });
        const note = (message: string): void => this.note(message);
        return await servePiped(request.texts, { folder, isGlobalOnly, ask, show, note });
      }
      if (request.type !== 'calls') {
        await this.take(socket, signal, undefined, () => ports.probe());
        return { type: 'answers', answers: [] };
      }
      return { type: 'answers', answers: await ask(request.calls) };
    } catch (error) {
      const { code, reason } = causeOf(error, 'EVENT_DROPPED');
      return { type: 'unavailable', cause: { code, reason: ports.redact(reason) } };
    }
  }

  /** Tells the caller that its call is taken, and keeps the deadline and the bound on waiting bytes. */
  private take<T>(
    socket: Socket,
    signal: AbortSignal,
    deadlineMs: number | undefined,
    work: (stopped: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const bytes = socket.bytesRead;
    this.waitingBytes += bytes;
    return withHeartbeat(socket, async () => {
      if (this.waitingBytes > LIMITS.waitingBytes) {
        const message = `Calls of ${LIMITS.waitingBytes >> 20} MB in all are waiting for their gates already. Raise workers.gates.`;
        throw new CodedError('QUEUE_FULL', message);
      }
      return this.ports.outbox.deferDuring(() => requireAnswer(work, signal, deadlineMs));
    }).finally(() => (this.waitingBytes -= bytes));
  }

  private note(reason: string): void {
    this.ports.warn({ code: 'ANSWER_UNSUPPORTED', reason });
  }
}

function known(call: Call): Call {
  const trigger = call.fields.hook_event_name;
  if (TRIGGER_NAMES.includes(trigger) && isCalledTrigger(trigger)) return call;
  throw new CodedError(
    'EVENT_DROPPED',
    'The call holds no event that this version knows. Update Agent Hooks in the editor and the CLI alike.',
  );
}
