import type { Cause } from '../../base/codes';
import {
  beginEvent,
  finishEvent,
  isPastStopLimit,
  keepSession,
  newSession,
  sessionKeyOf,
  stillObjecting,
  withHeldMessages,
  type Sessions,
} from '../../gates/sessions';
import { withNoteOfUnknownSkips } from '../../gates/skip';
import { gateEnv } from '../../git/gate-env';
import { applyAnswer, type HookAnswer } from '../../model/answers/answer';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { Call, CallOrigin, CallResult, SessionState } from '../../model/contracts/gate-calls';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { RunRequest } from '../../model/contracts/host-engine';
import type { HookEvent } from '../../model/events/event';
import { HELD } from '../../model/hooks/held';
import type { Hook } from '../../model/hooks/hook';
import type { GateReport } from '../../model/runs/gate-report';
import { gateOf, isGitGateTrigger } from '../../model/triggers';
import type { Outbox } from '../history/outbox';
import type { ToolEvent } from '../turns/reach';
import type { Turns } from '../turns/turns';
import { completeEvent, noteOfIdleGate, repositoryIn } from './complete-event';
import type { EarlierProblems } from './earlier-problems';
import type { Asking, GateChains } from './gate-chains';
import { HeldNotices } from './held-notices';
import { isPullCall, noteOfPullRuns, withPull, type WatchesPulls } from './pull-call';
import type { UnstagedWork } from './unstaged-work';

const MAX_LOGGED_REASON = 500;

interface CallPorts {
  config(): EngineConfig;
  chains: GateChains;
  turns: Turns;
  /** Adds what the call of a PostToolUse, or the turn of a Stop, has changed. */
  addChanges(request: RunRequest): Promise<HookEvent>;
  earlierProblems: EarlierProblems;
  unstagedWork: UnstagedWork;
  outbox: Outbox;
  watchesPulls: WatchesPulls;
  expectGates(): void;
  /** Enqueues the background runs, and returns their ids. */
  post(request: RunRequest): string[];
  warn(cause: Cause): void;
}

/** Takes a call from its fields to the answer that its caller is to get. */
export class CallHandler {
  sessions: Sessions = new Map();
  private readonly heldNotices = new HeldNotices();

  constructor(private readonly ports: CallPorts) {}

  async decide(
    origin: CallOrigin,
    call: Call,
    signal: AbortSignal,
    onGate?: Asking['onGate'],
  ): Promise<CallResult> {
    const trigger = call.fields.hook_event_name;
    const hooks = this.ports
      .config()
      .files.flatMap((file) => file.hooks.filter((hook) => hook.trigger === trigger));
    if (!isPullCall(call.fields)) return this.handle(origin, call, hooks, { signal, onGate });
    const pull = await withPull(call, origin.folder, hooks, this.ports.watchesPulls);
    const { runIds } = pull ? await this.handle(origin, pull, hooks, { signal }) : { runIds: [] };
    const { switchedOff, heldNotices } = this.ports.config();
    const isHeld = pull && hooks.some(({ key }) => switchedOff.get(key)?.code === HELD.code);
    const held = isHeld ? { systemMessage: heldNotices?.get(origin.folder) } : {};
    return { answer: mergeAnswers(noteOfPullRuns(runIds), held), runIds };
  }

  /** `hooks` are those on the call's trigger. */
  private async handle(
    origin: CallOrigin,
    call: Call,
    hooks: Hook[],
    asking: Asking,
  ): Promise<CallResult> {
    const { ports } = this;
    const { uuid, only, arrivedAt } = origin;
    const { sessionID, files, liveFolder } = ports.config();
    const trigger = call.fields.hook_event_name;
    if (isGitGateTrigger(trigger)) {
      // A first worker starts while git is asked about the commit.
      if (hooks.some((hook) => hook.enabled)) ports.expectGates();
      await ports.unstagedWork.recovered;
    }
    const whole = await completeEvent(call.fields, { ...origin, sessionID }, hooks, call.env);
    if (call.onlyHides) {
      const request = { event: { ...whole, uuid }, env: call.env, scope: call.scope };
      return ports.chains.ask(request, { ...asking, onlyHides: true });
    }
    const env = isGitGateTrigger(trigger)
      ? await gateEnv(call.env ?? process.env, repositoryIn(whole), liveFolder)
      : call.env;

    // Another entry may bring the same event for the project's hooks, and it must not count twice.
    const key = sessionKeyOf(whole) + (call.scope === 'global' ? '-global' : '');
    const session = this.sessions.get(key) ?? newSession();
    const event = beginEvent(session, { ...whole, uuid });
    this.keep(key, session);
    const goesOn = Object.keys(session.stopBlocks).length > 0;
    const afterGates =
      only === undefined ? await ports.turns.hear(event, call, { goesOn }) : undefined;
    const request = { event, env, only, scope: call.scope };
    const problems = ports.earlierProblems.areWanted ? ports.earlierProblems : undefined;
    if (trigger === 'UserPromptSubmit' && !goesOn) problems?.forget(key);
    if (only === undefined && (trigger === 'PostToolUse' || trigger === 'Stop')) {
      request.event = await ports.addChanges(request);
      if (problems) request.event = await problems.addTo(key, request);
    }
    const post = (): string[] => {
      const ids = ports.post(request);
      ports.outbox.add({ type: 'enqueued', ms: Date.now() - arrivedAt });
      // From here on they outlive this engine.
      if (ids.length > 0) void ports.outbox.flush();
      return ids;
    };
    // A stop that a gate turns down is none, so its background hooks wait for the answer.
    let background = gateOf(trigger)?.block === 'goOn' && only === undefined ? undefined : post();

    let result: CallResult;
    let answer: HookAnswer = {};
    try {
      const isOfIndex = gateOf(trigger)?.judgesIndex && !call.fields.files;
      const gates: GateReport[] = [];
      const onGate = (gate: GateReport): void => {
        if (gate.state !== 'running') gates.push(gate);
        asking.onGate?.(gate);
      };
      result = await ports.chains.ask(request, {
        ...asking,
        onGate,
        isOfIndex,
        pid: call.pid,
        isPastStopLimit: isPastStopLimit(session, event),
      });
      const given = (await afterGates?.(result.answer, gates)) ?? result.answer;
      const isMade = given.decision !== 'block' && given.result === undefined;
      if (problems && trigger === 'PreToolUse' && isMade && only === undefined)
        await problems.lookBefore(key, request, applyAnswer(event, given) as ToolEvent);
      answer = finishEvent(session, event, given, {
        holdsContext: call.holdsContext ?? false,
        onLimit: (objection) => {
          request.event = { ...request.event, objection } as HookEvent;
          const reason = stillObjecting(objection.slice(0, MAX_LOGGED_REASON));
          ports.warn({ code: 'STOP_LIMIT', reason });
        },
      });
      const notice = ports.config().heldNotices?.get(origin.folder);
      if (call.scope !== 'global' && only === undefined)
        answer = this.heldNotices.add(answer, trigger, key, notice);
      answer = withHeldMessages(session, answer, call.holdsMessage ?? false);
    } finally {
      this.keep(key, trigger === 'SessionEnd' ? undefined : session);
      // A block is in the history before its caller hears of it.
      if (answer.decision === 'block') void ports.outbox.flush();
      else background ??= post();
    }
    answer = { ...answer, ...noteOfIdleGate(event, hooks) };
    return {
      answer: withNoteOfUnknownSkips(answer, trigger, files, call.env),
      runIds: [...result.runIds, ...(background ?? [])],
    };
  }

  /** The host has a copy, for the next engine. */
  private keep(key: string, state: SessionState | undefined): void {
    keepSession(this.sessions, key, state);
    this.ports.outbox.add({ type: 'session', key, state });
  }
}
