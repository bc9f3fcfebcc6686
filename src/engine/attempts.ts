import type { Cause } from '../base/codes';
import type { Link } from '../base/rpc';
import { judgementsFolder } from '../base/state-folder';
import { leftoversOf } from '../changes/recording/recover';
import { applyAnswer, type HookAnswer } from '../model/answers/answer';
import type { AttemptPlan } from '../model/contracts/engine-worker';
import type { EngineConfig } from '../model/contracts/engine-config';
import type { HostApi, RunRequest } from '../model/contracts/host-engine';
import type { AgentGuarding, AgentStart } from '../model/contracts/run-guards';
import { createEvent, type EventFields, type HookEvent } from '../model/events/event';
import { isRule, type Hook } from '../model/hooks/hook';
import { extendChain } from '../model/runs/chain';
import { intoCheckout, type Checkout } from '../model/runs/checkout';
import { CHAIN_VARIABLE } from '../model/runs/inherited-env';
import { newRun, type LiveRun, type Outcome } from '../model/runs/live-run';
import type { Redactor } from '../redaction/redactor';
import type { Recorder } from './changes/recorder';
import type { Catalog } from './matching/catalog';
import { worktreeOf } from './matching/event-paths';
import { Attempt, type Witness } from './pool/attempt';
import type { Workers } from './pool/workers';
import { attemptRule } from './rules/attempt-rule';
import type { Rules } from './rules/rules';
import type { OwnEdits } from './scheduling/own-edits';

const PROBE_MS = 10_000;

interface AttemptsPorts {
  config(): EngineConfig;
  catalog(): Catalog;
  rules(): Rules;
  redactor: () => Redactor;
  host: Link<HostApi>;
  workers: Workers;
  recorder: Recorder;
  ownEdits: OwnEdits;
  warn(cause: Cause, hook: string): void;
  /** Enqueues the call's background hooks, and asks its gates. */
  call(request: RunRequest, signal: AbortSignal): Promise<HookAnswer>;
}

/** Plans each attempt and has a worker make it. A rule needs none. */
export class Attempts {
  /** By the run's id. */
  private readonly underWay = new Map<string, Attempt>();

  constructor(private readonly ports: AttemptsPorts) {}

  make(run: LiveRun, hook: Hook, signal: AbortSignal): Promise<Outcome> {
    const { ports } = this;
    const { redactor } = ports;
    if (isRule(hook))
      return attemptRule(ports.rules(), { hook, event: run.event, redactor, signal });
    const catalog = ports.catalog();
    const { env, progress } = run;
    const worktree = worktreeOf(run.event);
    const { event, ...files } = catalog.viewFor(hook, run.event, run.checkout);
    const workspaceFolder = worktree ?? event.context.workspaceFolder;
    // An edit between two attempts can leave the failed step without a successor.
    const resume = hook.steps[progress.resume?.step ?? 0] ? progress.resume : undefined;
    const { approvedFiles, stateRoot } = ports.config();
    const mayEdit = hook.steps.some((step) => step.type === 'prompt' && step.access === 'edit');
    const plan: AttemptPlan = {
      hook,
      event: { ...event, context: { ...event.context, workspaceFolder } },
      toolName: 'tool_name' in run.event ? run.event.tool_name : undefined,
      ...files,
      env,
      worktree,
      runners: catalog.runners(hook),
      ...(hook.judge && {
        judgements: judgementsFolder(stateRoot, run.event.context.workspaceFolder),
        overLimit: run.overLimit,
      }),
      hookFiles: mayEdit ? ports.rules().hookFilesOf(run.event) : [],
      approvedFiles: approvedFiles && (approvedFiles.get(hook.key) ?? new Map()),
      proxy: ports.config().proxy,
      resume,
      secrets: redactor().secrets,
      knownValues: redactor().known,
    };
    const perform = (stop: AbortSignal, witness?: Witness): Promise<Outcome> => {
      const attempt = new Attempt(run.checkout ? planIn(run.checkout, plan) : plan, {
        pool: () => ports.workers.get(run.isGate ? 'gates' : 'background'),
        host: ports.host,
        warn: (cause) => ports.warn(cause, hook.id),
        editing: (file, isDone) => ports.ownEdits.note(hook.key, file, isDone),
        guards: {
          gate: (fields) => this.gateToolCall(run, fields, stop),
          prepareAgent: (start) => this.prepareAgent(run, start),
          guardAgentCall: (fields, answer) => {
            const event = applyAnswer(eventOfRunner(run, fields), answer);
            return ports.rules().guardSecrets(event, redactor, stop);
          },
        },
        witness,
      });
      this.underWay.set(run.id, attempt);
      return attempt.run(stop).finally(() => this.underWay.delete(run.id));
    };
    // A private checkout holds nothing of the person's that would have to be kept.
    return run.checkout ? perform(signal) : ports.recorder.around(run, plan, signal, perform);
  }

  /** Has a gates' worker run a gate with no steps, of which nothing is recorded. */
  async probe(): Promise<void> {
    const { files, sessionID } = this.ports.config();
    const gate = files
      .flatMap((file) => file.hooks)
      .find((hook) => !hook.background && !isRule(hook));
    if (!gate) return;
    const hook: Hook = { ...gate, steps: [], output: 'log', timeoutMs: PROBE_MS };
    const origin = { folder: hook.source.base, source: 'cli', sessionID } as const;
    const event = createEvent({ hook_event_name: 'Manual' }, origin);
    const run = { ...newRun(hook, { event, label: '' }), isGate: true };
    const outcome = await this.make(run, hook, new AbortController().signal);
    if (outcome.status !== 'succeeded') throw new Error(outcome.reason);
  }

  /** The outcome of an attempt that an earlier engine began. */
  async inherited({ id, event }: LiveRun): Promise<Outcome> {
    const outcome = await this.ports.host.call('awaitAttempt', id);
    if (outcome.status !== 'interrupted') return outcome;
    const { traces } = await leftoversOf(
      this.ports.config().stateRoot,
      event.context.workspaceFolder,
      id,
    );
    return { ...outcome, ...traces };
  }

  async liveOutput(id: string): Promise<string> {
    return (await this.underWay.get(id)?.liveOutput()) ?? '';
  }

  private async prepareAgent({ event }: LiveRun, start: AgentStart): Promise<AgentGuarding> {
    const { prepareGuarding } = await import('../connect/install/run-entries');
    const { stateRoot, files } = this.ports.config();
    const { workspaceFolder: workspace } = event.context;
    const hasProjectHooks = files.some(
      ({ source }) => source.scope === 'workspace' && source.base === workspace,
    );
    return prepareGuarding(start, { stateRoot, workspace, hasProjectHooks });
  }

  private gateToolCall(
    run: LiveRun,
    fields: EventFields,
    signal: AbortSignal,
  ): Promise<HookAnswer> {
    const event = eventOfRunner(run, fields);
    const inherited = run.env ?? process.env;
    const env = { ...inherited, [CHAIN_VARIABLE]: extendChain(inherited, run.hook.key) };
    return this.ports.call({ event, env }, signal);
  }
}

function eventOfRunner({ id, event }: LiveRun, fields: EventFields): HookEvent {
  const { workspaceFolder: folder } = event.context;
  return createEvent(fields, { folder, source: 'runner', sessionID: id });
}

/** The same attempt, with every path of its event in the checkout. */
function planIn(checkout: Checkout, plan: AttemptPlan): AttemptPlan {
  const move = (path: string): string => intoCheckout(checkout, path);
  const { event } = plan;
  const worktree = move(event.context.workspaceFolder);
  const moved = {
    ...event,
    ...('repository_root' in event && { repository_root: move(event.repository_root) }),
    cwd: move(event.cwd),
    files: event.files.map(move),
    context: { ...event.context, workspaceFolder: worktree },
  };
  return { ...plan, checkout, worktree, event: moved, files: plan.files.map(move) };
}
