import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { bundlePath } from '../../base/bundle-path';
import type { Verdict } from '../../gates/decide';
import type { HookAnswer } from '../../model/answers/answer';
import type { Call } from '../../model/contracts/gate-calls';
import type { GateReport } from '../../model/runs/gate-report';
import type { Trigger } from '../../model/triggers';
import { connectToOwner } from '../socket/address';
import { GateClient } from './gate-client';
import type { HostTarget } from './start-host';

/**
 * Runs a call's hooks in this process. Background runs would end with it, so if the trigger has any
 * it does nothing and resolves with undefined, unless it `waitsForRuns`.
 */
export type AskHere = (
  target: HostTarget,
  call: Call,
  how: { signal: AbortSignal; onGate?: (gate: GateReport) => void; waitsForRuns: boolean },
) => Promise<HookAnswer | undefined>;

/** git's calls come one at a time and need no session, so they need no host either. */
export class GitGateClient extends GateClient {
  protected override async ask(trigger: Trigger, calls: Call[]): Promise<Verdict<HookAnswer[]>> {
    const owner = await connectToOwner(this.target).catch(() => undefined);
    owner?.destroy();
    const verdict =
      (owner ? undefined : await this.askHere(calls, false)) ?? (await super.ask(trigger, calls));
    // Where no host can be had, as in a sandbox that refuses sockets, the gates still run.
    return 'answered' in verdict ? verdict : ((await this.askHere(calls, true)) ?? verdict);
  }

  private async askHere(
    [call]: Call[],
    waitsForRuns: boolean,
  ): Promise<Verdict<HookAnswer[]> | undefined> {
    const { engine, stopped: signal } = this;
    // A folder that is gone has no gates to load, and must not pass for one without any.
    if (!call || engine.failure || signal.aborted || !existsSync(this.target.workspace))
      return undefined;
    const bundle = createRequire(__filename)(bundlePath('git-gates.js')) as { default: AskHere };
    const how = { signal, onGate: engine.onGate, waitsForRuns };
    const answer = await bundle.default(this.target, call, how);
    return answer && { answered: [answer] };
  }
}
