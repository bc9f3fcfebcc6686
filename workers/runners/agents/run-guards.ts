import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { at, textAt } from '../../../src/base/json';
import { DIALECTS, type DialectName } from '../../../src/model/agents';
import type { GuardReply, GuardRequest } from '../../../src/model/contracts/run-guards';
import type { EventFields } from '../../../src/model/events/event';
import { AT_ONCE } from '../../process/run-process';
import type { PromptRun } from '../../step';

/** Answers an agent's entries for one run, and ends the agent when it cannot be guarded. */
export class RunGuards {
  /** The reasons for which its calls were blocked. */
  readonly refusals: string[] = [];
  /** Why the agent was ended. */
  breach: 'not called' | 'secret in an error' | undefined;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly heardFrom = new Set<GuardRequest['from']>();
  private readonly server = createServer((socket) => this.serve(socket));

  constructor(
    private readonly agent: DialectName,
    private readonly isInstalled: boolean,
    private readonly run: PromptRun,
  ) {}

  async during<T>(address: string, work: () => Promise<T>): Promise<T> {
    await once(this.server.listen(address), 'listening');
    try {
      return await work();
    } finally {
      this.server.close();
    }
  }

  /** For the moment by which the agent has run its hooks on the start of a session. */
  requireCall(): void {
    if (this.heardFrom.size === 0) this.endAgent('not called');
  }

  private endAgent(breach: RunGuards['breach']): void {
    this.breach ??= breach;
    this.controller.abort(AT_ONCE);
  }

  /** An entry that gets no answer blocks its call. */
  private serve(socket: Socket): void {
    createInterface({ input: socket })
      .on('error', () => undefined)
      .once('line', (line) => {
        this.answer(line).then(
          // An entry that went on would let the agent send what it is being ended for.
          (reply) => this.breach ?? socket.end(JSON.stringify(reply)),
          () => socket.destroy(),
        );
      });
    socket.on('error', () => undefined);
  }

  private async answer(line: string): Promise<GuardReply> {
    const { from, calls } = JSON.parse(line) as GuardRequest;
    this.heardFrom.add(from);
    // An agent keeps one of two replaced results, so the entry that also has the gates' answer speaks alone.
    if (from === 'handed entry' && this.isInstalled && this.heardFrom.has('installed entry'))
      return [];
    const reply: GuardReply = [];
    for (const { fields, answer } of calls) {
      // A gate's replacement would not reach the model, so the guard judges the error itself.
      const error = DIALECTS[this.agent].keepsErrors ? textAt(fields, 'error') : undefined;
      const given = error === undefined ? answer : {};
      const added = await this.run.engine.call('guardAgentCall', fields, given);
      if (added.decision === 'block') this.refusals.push(added.reason ?? '');
      if (error && added.updatedOutput !== undefined && !this.onlyQuotes(error, fields))
        this.endAgent('secret in an error');
      reply.push(added);
    }
    return reply;
  }

  /** An error often quotes the call, and what the model wrote itself is no news to it. */
  private onlyQuotes(error: string, fields: EventFields): boolean {
    const input = JSON.stringify(at(fields, 'tool_input') ?? '');
    const secrets = this.run.redactor.spans(error).map(({ start, end }) => error.slice(start, end));
    const isOwn = (secret: string): boolean => input.includes(JSON.stringify(secret).slice(1, -1));
    return secrets.length > 0 && secrets.every(isOwn);
  }
}
