import type { Decision } from '../answers/answer';
import type { RunRecord, RunStatus, RunSummary } from './record';
import { describeRun, isGrant, isPlainPass } from './row';

/** A run must meet every part that is set, and one of the values of a list. */
export interface RunFilter {
  /** Hooks' ids. */
  hook?: string[];
  status?: RunStatus[];
  /** `rewrite` is any run that rewrote something, whatever it decided. To end the turn is to block. `pass` is an `allow` that granted nothing. */
  decision?: (Decision | 'pass' | 'rewrite')[];
  /** The start of a session's id. */
  session?: string;
  /** The run ended then or later, in milliseconds since the epoch. */
  since?: number;
  /** Plain text, in any case. A whole record is searched in all its arguments, its prompt and its output too. */
  text?: string;
}

export function matchesFilter(run: RunSummary & Partial<RunRecord>, filter: RunFilter): boolean {
  const { hook, status, decision, session, since, text } = filter;
  const own = run.continue === false ? 'block' : run.decision;
  const decided = (wanted: string): boolean =>
    wanted === 'rewrite'
      ? run.rewrite !== undefined
      : wanted === 'pass'
        ? isPlainPass(run) && !isGrant(run)
        : own === wanted;
  return (
    (!hook || hook.includes(run.hook)) &&
    (!status || status.includes(run.status)) &&
    (!decision || decision.some(decided)) &&
    (session === undefined || (run.session?.startsWith(session) ?? false)) &&
    (since === undefined || Date.parse(run.endedAt) >= since) &&
    (!text || holdsText(searchedParts(run), text.toLowerCase()))
  );
}

function searchedParts(run: RunSummary & Partial<RunRecord>): unknown[] {
  const { hook, trigger, source, subject, toolInput, rewrite, code, reason } = run;
  const { files, changedFiles, doubtfulFiles, prompt, output } = run;
  return [
    ...[hook, trigger, source, subject, toolInput, rewrite, code, reason],
    ...[files, changedFiles, doubtfulFiles, prompt, output, describeRun(run)],
  ];
}

export function holdsText(value: unknown, lowerCase: string): boolean {
  if (typeof value === 'string') return value.toLowerCase().includes(lowerCase);
  if (typeof value === 'number') return String(value).includes(lowerCase);
  if (typeof value !== 'object' || value === null) return false;
  return Object.values(value).some((part) => holdsText(part, lowerCase));
}
