import type { Code } from '../../base/codes';
import { isInside, relativePosix } from '../../base/paths';
import type { EditorProblem } from '../../model/contracts/editor-bridge';
import type { RunRecord } from '../../model/runs/record';
import { resultOf } from '../../model/runs/row';

const NO_MODEL: Code[] = ['NO_RUNNER', 'RUNNER_UNAVAILABLE', 'RUNNER_LOGIN', 'NO_CONSENT'];

/** What CI is to show of a gate's run. */
export interface Remark extends Pick<EditorProblem, 'severity' | 'message'> {
  hook: string;
  /** `file` is from the top of the repository. */
  place?: Pick<EditorProblem, 'file' | 'line' | 'column'>;
}

/** A run's findings in the repository at `top`. If they do not explain its objection or its failure, its reason follows, with no place. */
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
  const isFatal = decision === 'block' || decision === 'ask' || lacksRunner(record);
  const isExplained = placed.some(({ severity }) => !isFatal || severity === 'error');
  if (isQuiet || isExplained) return placed;
  const message = reason ?? `The hook "${hook}" objected.`;
  return [...placed, { hook, severity: isFatal ? 'error' : 'warning', message }];
}

export function lacksRunner({ code }: RunRecord): boolean {
  return code !== undefined && NO_MODEL.includes(code);
}
