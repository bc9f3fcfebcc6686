import { StepFailure, type PromptRun } from '../step';

const MAX_NAMED = 3;

/** A refusal fails the run if nothing got done, and is otherwise only worth a warning. */
export function reportRefusals(
  { refusals, hasChangedFiles }: { refusals: string[]; hasChangedFiles: boolean },
  { engine }: PromptRun,
  remedy = '',
): void {
  const distinct = [...new Set(refusals)];
  if (distinct.length === 0) return;
  const more = distinct.length > MAX_NAMED ? ` And ${distinct.length - MAX_NAMED} more.` : '';
  const reason = `${distinct.slice(0, MAX_NAMED).join(' ')}${more} ${remedy}`.trim();
  if (!hasChangedFiles) throw new StepFailure(reason, { code: 'TOOL_REFUSED', isPermanent: true });
  engine.tell('warn', { code: 'TOOL_REFUSED', reason });
}
