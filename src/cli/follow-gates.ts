import { reportOf, type GateReport } from '../model/runs/gate-report';
import type { LoadedHooks, RunFeed } from '../host/roles';

/** Reports when each gate begins and ends, for a host that serves one caller. */
export function followGates(
  host: RunFeed & Pick<LoadedHooks, 'hookAt'>,
  report: (gate: GateReport) => void,
): void {
  const begun = new Set<string>();
  host.onDidChangeRuns(() => {
    for (const { id, hook, isGate, progress } of host.runs) {
      if (!isGate || progress.state !== 'running' || begun.has(id)) continue;
      begun.add(id);
      report({ run: id, hook: hook.id, state: 'running' });
    }
  });
  host.onDidEnd(({ record, run }) => {
    if (run?.isGate) report(reportOf(record, host.hookAt(run.hook.key)?.onError === 'warn'));
  });
}
