// How a gate with `textIsContext` hands its output to the agent.
import type { Hook } from '../hooks/hook';

/** Most agents take 10,000 characters for an event, and other gates need room too. */
export const MAX_REPORT = 8000;

/** An imported hook keeps its own tool's rule: stdout is context, and only after exit code 0. */
export function tellsAllOutput({
  textIsContext,
  isImported,
}: Partial<Pick<Hook, 'textIsContext' | 'isImported'>>): boolean {
  return textIsContext === true && !isImported;
}

/** Keeps both ends, since a tool's summary comes last. The text must be redacted already. */
export function fitted(text: string, length = MAX_REPORT): string {
  if (text.length <= length) return text;
  const end = Math.ceil(length / 4);
  const gap = `\n[… ${text.length - length} characters are left out …]\n`;
  return (text.slice(0, length - end) + gap + text.slice(-end)).toWellFormed();
}
