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
import { withRunnersAsSteps } from '../../model/hooks/runners';
import { ofScope } from '../../model/hooks/scope';
import type { Checkout } from '../../model/runs/checkout';
import { stateOf, type GateReport } from '../../model/runs/gate-report';
import { labelOf, newRun, type Audit } from '../../model/runs/live-run';
import { traitsOf } from '../../model/triggers';
import type { CurrentRedactor } from '../current-redactor';
import type { Catalog } from '../matching/catalog';
import type { GateRuns } from '../scheduling/gate-runs';
import { AgentGates } from './agent-gates';
import type { GateResult } from './commit-gates';
import { repositoryIn, withStagedFiles } from './complete-event';
import { CountedRuns } from './counted-runs';
import { followingMessage } from './follow-message';
import { narrowed } from './narrowed';
import { judgePush, type PushCall } from './push-gates';
import type { CommitChain, UnstagedWork } from './unstaged-work';

interface GateChainPorts {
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
  /** As in `LiveRun`. */
  isPastStopLimit?: boolean;
  /** The call's. */
  pid?: number;
}

interface RunOptions {
  checkout?: Checkout;
  /** As in `LiveRun`. */
  isRepeat?: boolean;
  /** Of the runs that share it, the caller hears of one. */
  key?: string;
}

/** Runs the chain of gates on one event. It knows nothing of sessions or background hooks. */
export class GateChains {
  constructor(private readonly ports: GateChainPorts) {}

  async ask(
    request: RunRequest,
    { signal, onGate, isOfIndex, pid, onlyHides, isPastStopLimit }: Asking,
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
    const counted = new CountedRuns(onGate);
    let label: string | undefined;
    const matches = (gate: Hook, seen: HookEvent, checkout?: Checkout): boolean =>
      only === undefined ? catalog.matches(gate, seen, checkout) : gate.key === only;
    const mayMatch = (gate: Hook, seen: HookEvent): boolean =>
      only === undefined ? catalog.mayMatch(gate, seen) : gate.key === only;
    const start = async (
      gate: Hook,
      seen: HookEvent,
      env = given,
      { checkout, isRepeat, key = gate.key }: RunOptions = {},
    ): Promise<GateResult> => {
      label ??= labelOf(event, redact);
      const audit = ports.auditOf(seen);
      const run = {
        ...newRun(gate, { event: seen, env, label, audit }),
        isGate: true,
        checkout,
        isRepeat,
        isPastStopLimit,
      };
      const end = counted.begin(key, { run: run.id, hook: gate.id });
      const { answer: own, status } = await ports.gateRuns.run(run, signal);
      const answer = withoutStaleGrant(own, gate, missingGates);
      const hasFinished = status === 'succeeded' || status === 'skipped';
      end(stateOf({ ...answer, status }, gate.onError === 'warn'), !isRepeat || !hasFinished);
      return { answer, hasFinished };
    };
    const env = given ?? process.env;
    const isSkipped = (gate: Hook): boolean => skipOf(gate, env) !== undefined;
    const withRunners = (gate: Hook): Hook => withRunnersAsSteps(gate, ports.config());
    const agentGates =
      traitsOf(event.hook_event_name).source === 'agent'
        ? new AgentGates(ports.unstagedWork, { folder: event.context.workspaceFolder, env, signal })
        : undefined;
    const chain: CommitChain = async (own, commit) => {
      const current = commit?.isStale ? await withStagedFiles(event) : event;
      const run = async (gate: Hook, seen: HookEvent): Promise<HookAnswer> =>
        commit && !isSkipped(gate)
          ? commit.gates.follow((isRepeat) => start(gate, seen, own, { isRepeat }))
          : (await start(gate, seen)).answer;
      const takeTurn: ChainPorts['takeTurn'] = (turn, runAll) =>
        commit && !turn.every(isSkipped)
          ? commit.gates.takeTurn(turn, (part) =>
              runAll(part && narrowed(current, part.names, part.fixer, catalog)),
            )
          : (agentGates?.takeTurn(turn.map(withRunners), runAll) ?? runAll());
      const chainPorts = { matches, run: followingMessage(run, given, signal), takeTurn };
      return runChain(gates, current, chainPorts, signal);
    };
    const push: PushCall = {
      env,
      signal,
      liveFolder: ports.config().liveFolder,
      needsTree: (seen) =>
        gates.some((gate) => !isRule(gate) && !isSkipped(gate) && mayMatch(gate, seen)),
      chain: (seen, own, { commit, checkout } = { commit: '' }) => {
        const run = async (gate: Hook): Promise<HookAnswer> =>
          (await start(gate, seen, own, { checkout, key: commit + gate.key })).answer;
        const matchesThere = (gate: Hook): boolean => matches(gate, seen, checkout);
        return runChain(gates, seen, { matches: matchesThere, run }, signal);
      },
    };
    // With `--file`, a person tries the gate on a file of the work tree.
    const isPush = event.hook_event_name === 'GitPrePush' && fileOf(event) === undefined;
    const willRun = (gate: Hook): boolean => !isSkipped(gate) && mayMatch(gate, event);
    const ofCommit = (): Promise<HookAnswer> => {
      const call = { ...repositoryIn(event), files: event.files, env, pid, signal };
      return ports.unstagedWork.around({ ...call, hasGates: gates.some(willRun) }, chain);
    };
    const said = isPush ? judgePush(event, push) : isOfIndex ? ofCommit() : chain(env);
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
      runIds: counted.ids,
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
