import { runChain } from '../../gates/chain';
import { answerOfMissing, blockingFile } from '../../gates/failure-policy';
import { skipOf } from '../../gates/skip';
import type { HookAnswer } from '../../model/answers/answer';
import { mergeAnswers, withoutUnset } from '../../model/answers/merge-answers';
import type { CallResult, MissingGates } from '../../model/contracts/gate-calls';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { RunRequest } from '../../model/contracts/host-engine';
import { fileOf, type HookEvent } from '../../model/events/event';
import { isRule, type Hook } from '../../model/hooks/hook';
import { ofScope } from '../../model/hooks/scope';
import type { Checkout } from '../../model/runs/checkout';
import { stateOf, type GateReport } from '../../model/runs/gate-report';
import { labelOf, newRun, type Audit } from '../../model/runs/live-run';
import type { CurrentRedactor } from '../current-redactor';
import type { Catalog } from '../matching/catalog';
import type { GateRuns } from '../scheduling/gate-runs';
import type { CommitGates, GateResult } from './commit-gates';
import { repositoryIn } from './complete-event';
import { followingMessage } from './follow-message';
import { judgePush, type PushCall } from './push-gates';
import type { UnstagedWork } from './unstaged-work';

export interface GateChainPorts {
  config(): EngineConfig;
  catalog(): Catalog;
  gateRuns: GateRuns;
  unstagedWork: UnstagedWork;
  redactor: CurrentRedactor;
  auditOf(event: HookEvent): Audit;
  /** Records a call that was blocked for the gates that this file seems meant to have. */
  refused(event: HookEvent, file: MissingGates): void;
}

export interface Asking {
  signal: AbortSignal;
  /** Hears when each gate begins and ends. */
  onGate?: (gate: GateReport) => void;
  /** The gates are to see a commit's staged text, with unstaged work set aside. */
  isOfIndex?: boolean;
}

/** Runs the chain of gates on one event. It knows nothing of sessions or background hooks. */
export class GateChains {
  constructor(private readonly ports: GateChainPorts) {}

  async ask(request: RunRequest, { signal, onGate, isOfIndex }: Asking): Promise<CallResult> {
    const { ports } = this;
    const { event, env: given, only, scope } = request;
    const { redact } = ports.redactor;
    ports.redactor.learnFrom(request);
    const catalog = ports.catalog();
    const missing = this.answerOfMissing(request);
    const gates =
      missing.decision === 'block'
        ? []
        : catalog.gatesOn(event.hook_event_name).filter(ofScope(scope));
    const runIds: string[] = [];
    let label: string | undefined;
    const matches = (gate: Hook, seen: HookEvent): boolean =>
      only === undefined ? catalog.matches(gate, seen) : gate.key === only;
    const start = async (
      gate: Hook,
      seen: HookEvent,
      env = given,
      checkout?: Checkout,
    ): Promise<GateResult> => {
      label ??= labelOf(event, redact);
      const audit = ports.auditOf(seen);
      const run = { ...newRun(gate, { event: seen, env, label, audit }), isGate: true, checkout };
      runIds.push(run.id);
      onGate?.({ run: run.id, hook: gate.id, state: 'running' });
      const { answer, status } = await ports.gateRuns.run(run, signal);
      const state = stateOf({ ...answer, status }, gate.onError === 'warn');
      onGate?.({ run: run.id, hook: gate.id, state, durationMs: Date.now() - run.queuedAt });
      return { answer, hasFinished: status === 'succeeded' || status === 'skipped' };
    };
    const env = given ?? process.env;
    const isSkipped = (gate: Hook): boolean => skipOf(gate, env) !== undefined;
    const chain = (own?: NodeJS.ProcessEnv, commit?: CommitGates): Promise<HookAnswer> => {
      const run = async (gate: Hook, seen: HookEvent): Promise<HookAnswer> =>
        commit && !isSkipped(gate)
          ? commit.run(gate, () => start(gate, seen, own))
          : (await start(gate, seen)).answer;
      return runChain(gates, event, { matches, run: followingMessage(run, given, signal) }, signal);
    };
    const push: PushCall = {
      env,
      signal,
      liveFolder: ports.config().liveFolder,
      needsTree: (seen) =>
        gates.some((gate) => !isRule(gate) && !isSkipped(gate) && matches(gate, seen)),
      chain: (seen, own, checkout) => {
        const run = async (gate: Hook): Promise<HookAnswer> =>
          (await start(gate, seen, own, checkout)).answer;
        return runChain(gates, seen, { matches, run }, signal);
      },
    };
    // With `--file`, a person tries the gate on a file of the work tree.
    const isPush = event.hook_event_name === 'GitPrePush' && fileOf(event) === undefined;
    const said = isPush
      ? judgePush(event, push)
      : isOfIndex && gates.some((gate) => !isSkipped(gate) && matches(gate, event))
        ? ports.unstagedWork.around({ ...repositoryIn(event), env, signal }, chain)
        : chain();
    const answer = mergeAnswers(missing, await said);
    // Gates that were cancelled have decided nothing.
    signal.throwIfAborted();
    const [reason, additionalContext, systemMessage] = [
      answer.reason,
      answer.additionalContext,
      answer.systemMessage,
    ].map((text) => text && redact(text));
    return {
      answer: withoutUnset({ ...answer, reason, additionalContext, systemMessage }),
      runIds,
    };
  }

  private answerOfMissing({ event, scope }: RunRequest): HookAnswer {
    const missingGates = this.ports.config().missingGates.filter(ofScope(scope));
    const answer = answerOfMissing(missingGates, event);
    const file = answer.decision === 'block' && blockingFile(missingGates, event);
    if (file) this.ports.refused(event, file);
    return answer;
  }
}
