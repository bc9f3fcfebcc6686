import { runChain, type ChainPorts } from '../../gates/chain';
import { answerOfMissing, blockingFile, withoutStaleGrant } from '../../gates/failure-policy';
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
import { traitsOf } from '../../model/triggers';
import type { CurrentRedactor } from '../current-redactor';
import type { Catalog } from '../matching/catalog';
import type { GateRuns } from '../scheduling/gate-runs';
import type { GateResult } from './commit-gates';
import { repositoryIn, withStagedFiles } from './complete-event';
import { followingMessage } from './follow-message';
import { judgePush, type PushCall } from './push-gates';
import type { CommitChain, UnstagedWork } from './unstaged-work';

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
  /** As in `Call`. */
  onlyHides?: boolean;
  /** The call's. */
  pid?: number;
}

/** Runs the chain of gates on one event. It knows nothing of sessions or background hooks. */
export class GateChains {
  constructor(private readonly ports: GateChainPorts) {}

  async ask(
    request: RunRequest,
    { signal, onGate, isOfIndex, pid, onlyHides }: Asking,
  ): Promise<CallResult> {
    const { ports } = this;
    const { event, env: given, only, scope } = request;
    const { redact } = ports.redactor;
    ports.redactor.learnFrom(request);
    const catalog = ports.catalog();
    const { missingGates } = ports.config();
    const missing = this.answerOfMissing(request);
    const gates =
      missing.decision === 'block'
        ? []
        : catalog
            .gatesOn(event.hook_event_name)
            .filter(ofScope(scope))
            .filter(({ guard }) => !onlyHides || guard === 'secret-output');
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
      const { answer: own, status } = await ports.gateRuns.run(run, signal);
      const answer = withoutStaleGrant(own, gate, missingGates);
      const state = stateOf({ ...answer, status }, gate.onError === 'warn');
      onGate?.({ run: run.id, hook: gate.id, state, durationMs: Date.now() - run.queuedAt });
      return { answer, hasFinished: status === 'succeeded' || status === 'skipped' };
    };
    const env = given ?? process.env;
    const isSkipped = (gate: Hook): boolean => skipOf(gate, env) !== undefined;
    const chain: CommitChain = async (own, commit) => {
      const run = async (gate: Hook, seen: HookEvent): Promise<HookAnswer> =>
        commit && !isSkipped(gate)
          ? commit.gates.follow(() => start(gate, seen, own))
          : (await start(gate, seen)).answer;
      const takeTurn: ChainPorts['takeTurn'] = (turn, runAll) =>
        commit && !turn.every(isSkipped) ? commit.gates.takeTurn(turn, runAll) : runAll();
      const current = commit?.isStale ? await withStagedFiles(event) : event;
      const chainPorts = { matches, run: followingMessage(run, given, signal), takeTurn };
      return runChain(gates, current, chainPorts, signal);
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
    const willRun = (gate: Hook): boolean => !isSkipped(gate) && matches(gate, event);
    const ofAgent = async (): Promise<HookAnswer> => {
      const call = { folder: event.context.workspaceFolder, env, signal };
      const note = await ports.unstagedWork.awaitFilesOf(gates, willRun, call);
      return mergeAnswers(note, await chain(env));
    };
    const ofCommit = (): Promise<HookAnswer> => {
      const call = { ...repositoryIn(event), files: event.files, env, pid, signal };
      return ports.unstagedWork.around({ ...call, hasGates: gates.some(willRun) }, chain);
    };
    const isOfAgent = traitsOf(event.hook_event_name).source === 'agent';
    const ofOther = isOfIndex ? ofCommit : isOfAgent ? ofAgent : () => chain(env);
    const said = isPush ? judgePush(event, push) : ofOther();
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
