import type { Cause } from '../../base/codes';
import { relativePosix } from '../../base/paths';
import type { MissingGates } from '../../model/contracts/gate-calls';
import { titleOf, type HookEvent } from '../../model/events/event';
import { runsOnSaves, type Hook } from '../../model/hooks/hook';
import { recordOf, type LiveRun, type Outcome } from '../../model/runs/live-run';
import { logEntry, type LogEntry } from '../../model/runs/log';
import { isFailure, wasMerged, type RunRecord } from '../../model/runs/record';
import { gistOfCall, refusalRecord } from '../../model/runs/refusal';
import type { Auditor } from './auditor';
import type { Outbox } from './outbox';

const RUN_AGAIN = 'Run it again to get its change.';
/** Each with what to do after a clash with it. */
const OTHER_WRITERS = {
  undo: ['an undo or a redo', 'Make that change by hand.'],
  fixer: ["a commit's fixer", RUN_AGAIN],
  agent: ['an agent', 'Ask it to make its change again.'],
} as const;

/** The log shows only the two ends of a long output, so that it never stalls the editor. */
const EXCERPT = { lines: 200, characters: 16_000 };

/** Turns what happens to runs into redacted records and log entries. */
export class Reporter {
  constructor(
    private readonly outbox: Outbox,
    private readonly redact: (text: string) => string,
    private readonly auditor: Auditor,
  ) {}

  started(run: LiveRun): void {
    const { progress, hook } = run;
    this.progressed(run);
    if (run.isGate) return;
    const attempt = progress.attempts > 1 ? ` (attempt ${progress.attempts})` : '';
    this.log('info', `Started on ${run.label}${attempt}`, { hook: hook.id });
  }

  retrying(run: LiveRun, outcome: Outcome, delayMs: number): void {
    const { progress, hook } = run;
    this.progressed(run);
    const why = this.explain(run, outcome);
    const message = `Attempt ${progress.attempts} failed; trying again in ${delayMs} ms. ${why}`;
    const output = excerpt(outcome.output, '');
    this.log('warning', message, { hook: hook.id, code: 'HOOK_RETRY', output });
  }

  ended(run: LiveRun, outcome: Outcome): RunRecord {
    const record = recordOf(run, outcome, this.redact, this.auditor.rewriteOf(run.event, outcome));
    const isSaid = run.isRepeat && outcome.status === 'succeeded';
    if (!wasMerged(record) && !isSaid) this.logEnd(run, outcome, record);
    this.outbox.addOutcome(record, outcome.problems);
    return record;
  }

  /** While secret patterns may be missing along with the gates, nothing that the agent sent is stored. */
  refused(event: HookEvent, { source, cause }: MissingGates, missing: MissingGates[]): void {
    const title = titleOf(event);
    const known = missing.every((file) => file.namesNoSecrets)
      ? { subject: title && this.auditor.name(title), ...this.auditor.auditOf(event) }
      : gistOfCall(event);
    const call = {
      hookFile: source.path,
      trigger: event.hook_event_name,
      event: event.uuid,
      ...known,
      workspaceFolder: event.context.workspaceFolder,
    };
    this.outbox.addOutcome(refusalRecord(call, { ...cause, reason: this.redact(cause.reason) }));
  }

  warn({ code, reason }: Cause, hook?: string): void {
    this.log(levelOf(code), reason, { code, hook });
  }

  /** A hook that runs again on the person's text has lost nothing, so that is no warning. */
  clashed(file: string, by: Hook | keyof typeof OTHER_WRITERS | undefined): void {
    const hook = typeof by === 'string' ? undefined : by;
    const [who, then] =
      typeof by === 'string'
        ? OTHER_WRITERS[by]
        : [
            hook ? `the hook "${hook.id}"` : 'a hook',
            runsOnSaves(hook) ? 'It runs again on your text.' : RUN_AGAIN,
          ];
    const message = `Your text in ${file} won over ${who}, as the two changes could not be merged. ${then}`;
    this.log(runsOnSaves(hook) ? 'info' : 'warning', message, {
      hook: hook?.id,
      code: 'EDIT_CLASHED',
    });
  }

  /** No other engine resumes a gate, and where it would resume may hold a rewritten payload. */
  private progressed({ id, progress, isGate }: LiveRun): void {
    this.outbox.add({
      type: 'progress',
      id,
      progress: isGate ? { ...progress, resume: undefined } : progress,
    });
  }

  private logEnd(run: LiveRun, outcome: Outcome, record: RunRecord): void {
    const details = { hook: run.hook.id, output: excerpt(record.output, run.id) };
    const subject = run.label;
    if (outcome.status === 'succeeded') {
      const duration = Date.parse(record.endedAt) - Date.parse(record.startedAt);
      const verb = record.decision === 'block' ? 'Blocked' : 'Succeeded on';
      this.log('info', `${verb} ${subject} in ${duration} ms`, details);
    } else if (isFailure(outcome.status)) {
      const attempts = record.attempts === 1 ? '1 attempt' : `${record.attempts} attempts`;
      const message = `Failed on ${subject} after ${attempts}. ${this.explain(run, outcome)}${record.decision === 'block' ? ' That blocks, as "onError" says.' : ''}`;
      this.log('error', message, { ...details, code: 'HOOK_FAILED' });
    } else {
      const { status, code, reason } = outcome;
      const message = `${status === 'skipped' ? 'Skipped' : 'Cancelled'} on ${subject}. ${reason}`;
      this.log(levelOf(code), message, { ...details, code });
    }
    this.logChanges(record);
  }

  private logChanges({
    hook,
    workspaceFolder,
    changedFiles,
    doubtfulFiles,
    cannotUndo,
  }: RunRecord): void {
    const names = (files: string[]): string =>
      files.map((file) => relativePosix(workspaceFolder, file)).join(', ');
    if (changedFiles) this.log('info', `Changed ${names(changedFiles)}`, { hook });
    if (doubtfulFiles)
      this.log('info', `Perhaps changed by someone else: ${names(doubtfulFiles)}`, { hook });
    if (cannotUndo !== undefined) this.log('warning', cannotUndo, { hook, code: 'CANNOT_UNDO' });
  }

  /** A timeout gets a line of its own, with its start and end. */
  private explain(run: LiveRun, outcome: Outcome): string {
    if (outcome.status === 'succeeded') return '';
    const { code, reason } = outcome;
    if (code !== 'HOOK_TIMEOUT') return code === 'HOOK_FAILED' ? reason : `${code}: ${reason}`;
    this.log('error', reason, { hook: run.hook.id, code });
    return 'It timed out.';
  }

  private log(...[level, message, details]: Parameters<typeof logEntry>): void {
    const entry: LogEntry = logEntry(level, this.redact(message), details);
    this.outbox.add({ type: 'log', entry });
  }
}

function levelOf(code: Cause['code']): LogEntry['level'] {
  if (code === 'LOOP_BROKEN') return 'error';
  return ['RUN_SUPERSEDED', 'RUN_RECURSIVE', 'NO_FILES'].includes(code) ? 'info' : 'warning';
}

function excerpt(output: string, runId: string): string {
  const head = output.slice(0, EXCERPT.characters).split('\n', EXCERPT.lines).join('\n');
  const tail = output.slice(-EXCERPT.characters).split('\n').slice(-EXCERPT.lines).join('\n');
  if (head.length + tail.length >= output.length) return output;
  const more = runId ? `; "agent-hooks history ${runId}" shows more` : '';
  return `${head}\n[… shortened for the log${more} …]\n${tail}`;
}
