import type { RunRecord } from './record';

/** What a person who waits for git is told of one gate. It holds nothing of the event. */
export interface GateReport {
  /** The run's id. For a gate that runs again, that of its first run. */
  run: string;
  /** The hook's id. */
  hook: string;
  state:
    'running' | 'passed' | 'warned' | 'blocked' | 'failed' | 'timed out' | 'skipped' | 'cancelled';
  /** Once it has ended. */
  durationMs?: number;
}

const STATES = {
  failed: 'failed',
  timedOut: 'timed out',
  cancelled: 'cancelled',
  skipped: 'skipped',
  interrupted: 'failed',
} as const;

export function stateOf(
  { status, decision, reason }: Pick<RunRecord, 'status' | 'decision' | 'reason'>,
  onlyWarns: boolean,
): GateReport['state'] {
  if (status !== 'succeeded') return STATES[status];
  if (decision === 'block' || decision === 'ask') return 'blocked';
  return onlyWarns && reason !== undefined ? 'warned' : 'passed';
}
