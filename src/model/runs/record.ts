import type { Code } from '../../base/codes';
import { relativePosix } from '../../base/paths';
import type { Decision } from '../answers/answer';
import type { EditorProblem } from '../contracts/editor-bridge';
import type { EventSource } from '../events/base';
import type { Trigger } from '../triggers';
import { mainArgumentOf } from './main-argument';
import type { Usage } from './usage';

export const RUN_STATUSES = [
  'succeeded',
  'failed',
  'timedOut',
  'cancelled',
  'skipped',
  'interrupted',
] as const;

/** The output of a review whose answer is an empty list. */
export const NO_FINDINGS = 'No findings.';

export type RunStatus = (typeof RUN_STATUSES)[number];

/** What a gate put in the place of what it was given. Long values are cut, and then end in `…`. */
export interface Rewrite {
  /** The tool's arguments. */
  updatedInput?: Record<string, unknown>;
  /** The tool's result. */
  updatedOutput?: unknown;
  /** What the agent got instead of running the tool. */
  result?: unknown;
  commitMessage?: string;
}

/** How a run's first attempt found the pool that it ran on. */
export interface PoolUse {
  /** `parallel` is for the gates that have that key. Its size is fixed. */
  name: 'background' | 'gates' | 'parallel';
  size: number;
  idleTimeoutMs: number;
  /** For how long nothing but a full pool kept the run from starting. Absent if it never did. */
  waitedMs?: number;
  /** From that wait until the attempt ended: how much of the processor time that hooks could get they used, from 0 to 1. */
  cpuLoad?: number;
}

/** The one outcome of a run. Its text is redacted. */
export interface RunRecord {
  id: string;
  /** The hook's id, or `(no gate)` for a call that was blocked because its gates could not answer. */
  hook: string;
  hookFile: string;
  trigger: Trigger;
  /** The `uuid` of the event. */
  event: string;
  /** The commit's hash, the tool's name, or whatever else `matcher` is tested against but a path. */
  subject?: string;
  /** The agent, or whatever else reported the event. */
  source?: EventSource;
  /** The event's `sessionID`. For the source `runner`, the id of the run whose model made the call. */
  session?: string;
  /** The id of the agent's turn in which the event came. */
  turn?: string;
  /** The `tool_use_id` of that turn's call. */
  call?: string;
  /** The tool's arguments, as this hook got them. Long values are cut, and then end in `…`. */
  toolInput?: Record<string, unknown>;
  workspaceFolder: string;
  /** The first hundred of the event's files. */
  files: string[];
  status: RunStatus;
  attempts: number;
  /** The attempts that were followed by another, which began at `retriedAt`. */
  retries?: { endedAt: string; status: RunStatus; reason: string; retriedAt?: string }[];
  /** Absent if the run took no worker: it never began, or it is a rule's. */
  pool?: PoolUse;
  queuedAt: string;
  /** When the first attempt began; for a run that never began, when it ended. */
  startedAt: string;
  endedAt: string;
  /** Of the last attempt. */
  output: string;
  /** The last prompt that was rendered. */
  prompt?: string;
  /** Up to 500 remarks on lines, by a hook with `"output": "problems"` or by a git gate. */
  findings?: EditorProblem[];
  /** What the run created, edited or deleted: up to a thousand absolute paths. */
  changedFiles?: string[];
  /** Files that changed during the run, in a way that someone else may have caused. */
  doubtfulFiles?: string[];
  /** Files in which the person changed the same lines meanwhile, so that the run's change was left out. */
  clashedFiles?: string[];
  /** Set if the hook has no `"access": "edit"`, and changed only its event's files, as a formatter does. */
  routine?: true;
  /** Why some or all of the changes cannot be undone. */
  cannotUndo?: string;
  /** A gate's. One that blocks has still succeeded, and has a `reason`. */
  decision?: Decision;
  /** Set if a gate ended the agent's turn. */
  continue?: false;
  rewrite?: Rewrite;
  /** What the runners reported, over all steps and attempts. */
  usage?: Usage;
  code?: Code;
  reason?: string;
}

/** Enough of a record for a row in a list. Of `toolInput` and `rewrite` it has the main argument. */
export interface RunSummary extends Omit<
  RunRecord,
  'output' | 'prompt' | 'findings' | 'changedFiles' | 'doubtfulFiles' | 'retries'
> {
  hasPrompt?: true;
  findingCount?: number;
  changedCount?: number;
  /** Of the files in doubt that are not among the changed ones. */
  doubtfulCount?: number;
}

export function summaryOf(record: RunRecord): RunSummary {
  const summary: RunSummary & Partial<RunRecord> = { ...record };
  summary.output = summary.prompt = summary.changedFiles = summary.retries = undefined;
  const { toolInput, rewrite, prompt, changedFiles = [], doubtfulFiles } = record;
  if (prompt !== undefined) summary.hasPrompt = true;
  if (record.findings) summary.findingCount = record.findings.length;
  summary.findings = undefined;
  if (changedFiles.length > 0) summary.changedCount = changedFiles.length;
  if (doubtfulFiles) {
    summary.doubtfulCount = new Set([...changedFiles, ...doubtfulFiles]).size - changedFiles.length;
    summary.doubtfulFiles = undefined;
  }
  if (toolInput) summary.toolInput = mainArgumentOf(toolInput);
  if (rewrite) {
    const { updatedInput } = rewrite;
    summary.rewrite = updatedInput ? { updatedInput: mainArgumentOf(updatedInput) } : {};
  }
  return summary;
}

export function isFailure(status: RunStatus): boolean {
  return status === 'failed' || status === 'timedOut' || status === 'interrupted';
}

/** Such as `PreToolUse Edit src/a.ts`. */
export function describeEvent({
  trigger,
  subject,
  files,
  workspaceFolder,
}: Pick<RunRecord, 'trigger' | 'subject' | 'files' | 'workspaceFolder'>): string {
  const [file] = trigger.startsWith('Git') ? [] : files;
  const more = file && files.length > 1 ? `and ${files.length - 1} more` : '';
  return [trigger, subject, file && relativePosix(workspaceFolder, file), more]
    .filter(Boolean)
    .join(' ');
}

/** An event that a newer one replaced before it began is noise in the log and the views. */
export function wasMerged({ code, attempts }: RunSummary): boolean {
  return code === 'RUN_SUPERSEDED' && attempts === 0;
}
