import { isInside, relativePosix } from '../../base/paths';
import type { EditorProblem } from '../../model/contracts/editor-bridge';
import type { RunRecord } from '../../model/runs/record';
import { resultOf } from '../../model/runs/row';

/** What CI is to show of a gate's run. */
export interface Remark extends Pick<EditorProblem, 'severity' | 'message'> {
  hook: string;
  /** `file` is from the top of the repository. */
  place?: Pick<EditorProblem, 'file' | 'line' | 'column'>;
}

/** A run's findings in the repository at `top`. One that objected or failed, and has none, gets a remark with no place. */
export function remarksOf(record: RunRecord, top: string): Remark[] {
  const { hook, findings = [], reason, decision } = record;
  const placed = findings
    .filter(({ file }) => isInside(top, file))
    .map(({ file, line, column, severity, message }) => ({
      hook,
      severity,
      message,
      place: { file: relativePosix(top, file), line, column },
    }));
  const isQuiet = resultOf(record) === 'passed' || record.code === 'NO_FILES';
  if (placed.length > 0 || isQuiet) return placed;
  const severity = decision === 'block' || decision === 'ask' ? 'error' : 'warning';
  return [{ hook, severity, message: reason ?? `The hook "${hook}" objected.` }];
}
