import { randomUUID } from 'node:crypto';
import type { Cause } from '../../base/codes';
import type { HookAnswer } from '../answers/answer';
import type { EditorProblem } from '../contracts/editor-bridge';
import { titleOf, type HookEvent } from '../events/event';
import type { Hook } from '../hooks/hook';
import { gateOf } from '../triggers';
import type { Checkout } from './checkout';
import {
  describeEvent,
  type PoolUse,
  type Rewrite,
  type RunRecord,
  type RunStatus,
} from './record';
import { sumUsage, type Usage } from './usage';

const MAX_REASON = 2000;

/** Where a retry picks up. */
export interface Resume {
  step: number;
  previousOutput: string;
  /** Of a gate's earlier steps. */
  answer?: HookAnswer;
}

/** What attempts leave behind besides their output. */
interface Traces extends FileTraces {
  /** The last one that was rendered, redacted. */
  prompt?: string;
  usage?: Usage;
}

export type FileTraces = Pick<
  RunRecord,
  'changedFiles' | 'doubtfulFiles' | 'clashedFiles' | 'routine' | 'cannotUndo'
>;

/** How an attempt ended. `output` is redacted; `reason` and a gate's `answer` are not yet. */
export type Outcome = Traces & {
  output: string;
  answer?: HookAnswer;
  /** Set if a gate rewrote it. Not yet redacted. */
  commitMessage?: string;
  problems?: EditorProblem[];
} & (
    | { status: 'succeeded' }
    | (Cause & {
        status: Exclude<RunStatus, 'succeeded'>;
        resume?: Resume;
        /** Another attempt could only fail the same way. */
        isPermanent?: boolean;
        /** The least wait before another attempt. */
        retryAfterMs?: number;
      })
  );

/** Times are in milliseconds since the epoch. The traces are those of earlier attempts. */
export type Progress = Traces & {
  attempts: number;
  startedAt?: number;
  resume?: Resume;
  failures?: { endedAt: number; status: RunStatus; reason: string; retriedAt?: number }[];
  pool?: PoolUse;
} & ({ state: 'waiting'; notBefore: number } | { state: 'running' });

/** Who caused an event and with what arguments. It is redacted and small, so a host may hold it. */
export type Audit = Pick<RunRecord, 'source' | 'session' | 'turn' | 'call' | 'toolInput'>;

/** All that another engine needs to carry a run on. */
export interface LiveRun {
  id: string;
  hook: { key: string; id: string; file: string };
  event: HookEvent;
  /** The environment of the agent or the git that sent the event. It is never stored. */
  env?: NodeJS.ProcessEnv;
  isGate?: boolean;
  /** A fixer runs again only to tell its fixes from a save. Its first run has said all there is to say. */
  isRepeat?: boolean;
  /** Why a judge may not ask its model now. An answer from before still counts. */
  overLimit?: Cause;
  /** A gate on a stop that can be turned down no more. */
  isPastStopLimit?: boolean;
  /** Where a push's gate is to run, if not in the work tree. */
  checkout?: Checkout;
  /** The event and `env` hold only enough to record the run. The engine has the rest. */
  isOutline?: boolean;
  /** The event in a few redacted words. */
  label: string;
  audit?: Audit;
  queuedAt: number;
  progress: Progress;
}

export function mergeTraces(earlier: Traces, later: Traces): Traces {
  if (!hasTraces(earlier) && !hasTraces(later)) return {};
  const prompt = later.prompt ?? earlier.prompt;
  const usage = sumUsage(earlier.usage, later.usage);
  const [changedFiles = [], doubtfulFiles = []] = (['changedFiles', 'doubtfulFiles'] as const).map(
    (key) => [...new Set([earlier, later].flatMap((part) => part[key] ?? []))],
  );
  const cannotUndo = later.cannotUndo ?? earlier.cannotUndo;
  return {
    ...(prompt !== undefined && { prompt }),
    ...(usage && { usage }),
    ...(changedFiles.length > 0 && { changedFiles }),
    ...(doubtfulFiles.length > 0 && { doubtfulFiles }),
    ...(later.clashedFiles && { clashedFiles: later.clashedFiles }),
    ...((later.routine ?? earlier.routine) && { routine: true }),
    ...(cannotUndo !== undefined && { cannotUndo }),
  };
}

function hasTraces(traces: Traces): boolean {
  const { prompt, usage, changedFiles, doubtfulFiles, clashedFiles, cannotUndo } = traces;
  return (
    (prompt ?? usage ?? changedFiles ?? doubtfulFiles ?? clashedFiles ?? cannotUndo) !== undefined
  );
}

export function redactFileTraces(
  { changedFiles, doubtfulFiles, clashedFiles, routine, cannotUndo }: FileTraces,
  redact: (text: string) => string,
): FileTraces {
  return {
    ...(changedFiles && { changedFiles: changedFiles.map(redact) }),
    ...(doubtfulFiles && { doubtfulFiles: doubtfulFiles.map(redact) }),
    ...(clashedFiles && { clashedFiles: clashedFiles.map(redact) }),
    ...(routine && { routine }),
    ...(cannotUndo !== undefined && { cannotUndo: redact(cannotUndo) }),
  };
}

/** Event data reaches the record only through `redact`. `rewrite` is redacted already. */
export function recordOf(
  { id, hook, event, audit, queuedAt, progress, isPastStopLimit }: LiveRun,
  outcome: Outcome,
  redact: (text: string) => string,
  rewrite?: Rewrite,
): RunRecord {
  const endedAt = new Date().toISOString();
  const { prompt, usage, ...fileTraces } = mergeTraces(progress, outcome);
  const { answer, problems = [] } = outcome;
  const isPermission = gateOf(event.hook_event_name)?.takes.includes('grant');
  const subject = titleOf(event);
  return {
    id,
    hook: hook.id,
    hookFile: hook.file,
    trigger: event.hook_event_name,
    event: event.uuid,
    ...(subject && { subject: redact(subject).slice(0, MAX_REASON) }),
    ...audit,
    workspaceFolder: event.context.workspaceFolder,
    files: event.files.slice(0, 100).map(redact),
    status: outcome.status,
    attempts: progress.attempts,
    ...(progress.failures && {
      retries: progress.failures.map(({ endedAt: at, status, reason, retriedAt }) => ({
        endedAt: new Date(at).toISOString(),
        status,
        reason: redact(reason),
        ...(retriedAt !== undefined && { retriedAt: new Date(retriedAt).toISOString() }),
      })),
    }),
    ...(progress.pool && { pool: progress.pool }),
    queuedAt: new Date(queuedAt).toISOString(),
    startedAt:
      progress.startedAt === undefined ? endedAt : new Date(progress.startedAt).toISOString(),
    endedAt,
    output: outcome.output,
    ...(prompt !== undefined && { prompt }),
    ...(problems.length > 0 && {
      findings: problems.map((it) => ({ ...it, file: redact(it.file) })),
    }),
    ...redactFileTraces(fileTraces, redact),
    ...(answer && { decision: answer.decision ?? (isPermission ? 'ask' : 'allow') }),
    ...(answer?.continue === false && { continue: false }),
    ...(rewrite && { rewrite }),
    ...(usage && { usage }),
    ...(answer?.reason !== undefined && { reason: redact(answer.reason).slice(0, MAX_REASON) }),
    ...(isPastStopLimit && answer?.decision === 'block' && { code: 'STOP_LIMIT' }),
    ...(outcome.status !== 'succeeded' && { code: outcome.code, reason: redact(outcome.reason) }),
  };
}

export function newRun(
  { key, id, source }: Hook,
  cause: Pick<LiveRun, 'event' | 'env' | 'label' | 'audit'>,
  quietMs = 0,
): LiveRun {
  const queuedAt = Date.now();
  return {
    id: randomUUID(),
    hook: { key, id, file: source.path },
    event: cause.event,
    env: cause.env,
    label: cause.label,
    audit: cause.audit,
    queuedAt,
    progress: { state: 'waiting', attempts: 0, notBefore: queuedAt + quietMs },
  };
}

export function labelOf(event: HookEvent, redact: (text: string) => string): string {
  const { hook_event_name: trigger, files, context } = event;
  return redact(describeEvent({ trigger, subject: titleOf(event), files, ...context })).slice(
    0,
    200,
  );
}
