// Which runs have an answer that the person should read.
import { isPlainPass } from '../../model/runs/row';
import { describeEvent, NO_FINDINGS, summaryOf, type RunRecord } from '../../model/runs/record';
import { hookKeyOf } from '../../model/stats/figures';
import { describeChanges } from '../review/words';

const MAX_UNREAD = 100;

export interface Unread {
  /** The run's. */
  id: string;
  hook: string;
  event: string;
  findings?: number;
  /** For a review: its hook and its file. */
  subject?: string;
}

/**
 * The unread answers once this run has ended, oldest first. `isReview` is for a hook that reports
 * findings, whose answer outdates its earlier one on the same files, as its findings do.
 */
export function withAnswer(unread: Unread[], record: RunRecord, isReview: boolean): Unread[] {
  const { id, hook, status, prompt, output, files } = record;
  if (status !== 'succeeded' || prompt === undefined) return unread;
  const findings = record.findings?.length;
  const isOfFile = isReview && files.length === 1 && !record.trigger.startsWith('Git');
  const subject = isOfFile ? `${hookKeyOf(record)}\n${files.join()}` : undefined;
  const others = unread.filter((other) => !subject || other.subject !== subject);
  const summary = summaryOf(record);
  // The status bar tells of a run's changes already, and leads to the same page.
  const isTold = !record.routine && describeChanges(summary) !== undefined;
  const isSilent = ['', NO_FINDINGS].includes(output.trim()) || (isPlainPass(summary) && !findings);
  if (isTold || isSilent) return others;
  const event = describeEvent(record).slice(0, 200);
  return [...others, { id, hook, event, findings, subject }].slice(-MAX_UNREAD);
}
