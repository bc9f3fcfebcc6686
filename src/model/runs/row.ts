// How a run reads in a list, for the CLI and the editor alike. A whole record serves as a summary.
import { isAbsolute } from 'node:path';
import { relativePosix } from '../../base/paths';
import { abridged } from '../../base/text';
import { gateOf } from '../triggers';
import { mainArgumentOf } from './main-argument';
import { describeEvent, type RunRecord, type RunStatus, type RunSummary } from './record';

/** What came of a run, in a word. `succeeded` is left for the runs that are no gate's. */
export type RunResult = RunStatus | 'passed' | 'warned' | 'rewrote' | 'asked' | 'blocked';

/** A gate that failed reads as failed, even where that blocked: its `decision` tells. */
export function resultOf(run: RunSummary): RunResult {
  const { status, decision, rewrite, reason, trigger } = run;
  if (status === 'skipped' && decision === 'block') return 'blocked';
  if (status !== 'succeeded' || decision === undefined) return status;
  if (decision === 'block' || run.continue === false) return 'blocked';
  if (decision === 'ask') return 'asked';
  if (rewrite) return 'rewrote';
  // Only git's gates can warn. An agent's may give a reason for allowing.
  return reason !== undefined && trigger.startsWith('Git') ? 'warned' : 'passed';
}

/** Whether a gate ran and had nothing against the call. Such runs fold into one row. */
export function isPlainPass(run: RunSummary): boolean {
  return resultOf(run) === 'passed';
}

/** A record has `allow` for any gate that had no objection, but only one on a permission request grants. */
export function isGrant({ decision, trigger }: RunSummary): boolean {
  return decision === 'allow' && (gateOf(trigger)?.takes.includes('grant') ?? false);
}

/** Whether a run is of the kind that comes by the thousand, and that nobody looks for later. */
export function isRoutine(run: RunSummary & Partial<RunRecord>): boolean {
  const hasChanges =
    run.changedFiles?.length || run.doubtfulFiles || run.changedCount || run.doubtfulCount;
  if ((hasChanges && !run.routine) || run.cannotUndo || run.retries) return false;
  if (run.decision !== undefined && run.decision !== 'allow') return false;
  if (run.status === 'skipped' || run.status === 'cancelled')
    return run.attempts === 0 || run.code === 'NO_FILES';
  const hasPrompt = run.hasPrompt ?? run.prompt !== undefined;
  return isPlainPass(run) || (resultOf(run) === 'succeeded' && !hasPrompt);
}

/** The command, path or other main argument of a run's tool call, on one line. */
export function targetOf({
  toolInput,
  workspaceFolder,
}: Pick<RunSummary, 'toolInput' | 'workspaceFolder'>): string | undefined {
  const [name = '', value] = Object.entries(mainArgumentOf(toolInput ?? {}))[0] ?? [];
  if (value === undefined) return undefined;
  const isPath = name.endsWith('path') && isAbsolute(value);
  const relative = isPath ? relativePosix(workspaceFolder, value) : value;
  return oneLine(isPath && relative.startsWith('../') ? value : relative || '.');
}

/**
 * Such as `Bash npm publish`, `Bash rm -r a → trash a` or `FileSave src/a.ts`, on one line. An argument
 * and its rewrite share the `room`, in characters.
 */
export function describeRun(run: RunSummary, room = Infinity): string {
  const target = targetOf(run);
  if (target === undefined) return abridged(oneLine(describeEvent(run)), room);
  const rewritten = targetOf({ ...run, toolInput: run.rewrite?.updatedInput }) ?? target;
  const parts = rewritten === target ? [target] : [target, rewritten];
  const change = parts.map((part) => abridged(part, Math.floor(room / parts.length))).join(' → ');
  return `${abridged(oneLine(run.subject ?? run.trigger), room)} ${change}`;
}

/** An agent chose the text, so it may neither steer a terminal nor reorder what is shown. */
export function oneLine(text: string): string {
  return text
    .trim()
    .replace(/\s*\n\s*/g, ' ⏎ ')
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}
