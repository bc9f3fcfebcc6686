import type { GateReport } from '../../model/runs/gate-report';

interface Counted {
  /** As the person sees it, under the id of the gate's first run. */
  report: GateReport;
  /** Of the run whose answer counts. */
  id: string;
}

/** A gate may run again within one call. Its caller hears of it once, and only the history has every run. */
export class CountedRuns {
  private readonly gates = new Map<string, Counted>();

  constructor(private readonly onGate?: (gate: GateReport) => void) {}

  get ids(): string[] {
    return [...this.gates.values()].map(({ id }) => id);
  }

  /** The result is for the run's end. Unless the run `counts`, the one before it still does. */
  begin(
    key: string,
    { run, hook }: Pick<GateReport, 'run' | 'hook'>,
  ): (state: GateReport['state'], counts: boolean) => void {
    const gate = this.gates.get(key) ?? { id: run, report: { run, hook, state: 'running' } };
    this.gates.set(key, gate);
    const startedAt = Date.now();
    this.onGate?.({ run: gate.report.run, hook, state: 'running' });
    return (state, counts) => {
      const durationMs = (gate.report.durationMs ?? 0) + Date.now() - startedAt;
      if (counts) gate.id = run;
      gate.report = { ...gate.report, durationMs, ...(counts && { state }) };
      this.onGate?.(gate.report);
    };
  }
}
