import { causeOf, type Cause } from '../../base/codes';
import { answerOfRun } from '../../gates/failure-policy';
import { stillObjecting } from '../../gates/sessions';
import type { HookAnswer } from '../../model/answers/answer';
import { isRule, type Hook } from '../../model/hooks/hook';
import { depthOf, MAX_DEPTH } from '../../model/runs/chain';
import type { LiveRun, Outcome } from '../../model/runs/live-run';
import type { RunStatus } from '../../model/runs/record';
import { PARALLEL_GATES } from '../../model/worker-settings';
import { PoolMeter } from '../pool/pool-meter';
import { Scheduler, type SchedulerPorts } from './scheduler';

/** The place of the scheduler for `parallel` gates, after those of the depths. */
const SIDE_BY_SIDE = MAX_DEPTH + 1;
/** The place of the scheduler for rules, which need no worker and so never wait for one. */
const RULES = SIDE_BY_SIDE + 1;

interface GateRunPorts extends SchedulerPorts {
  hookAt(key: string): Hook | undefined;
  accepted(run: LiveRun): void;
}

/** Schedules gates' runs on their own workers. The wait for a worker is no part of a gate's time. */
export class GateRuns {
  /** One for each depth, so that a gate that calls an agent never waits for its own worker. */
  private readonly schedulers: Scheduler[];
  private readonly waiting = new Map<string, (outcome: Outcome) => void>();

  constructor(private readonly ports: GateRunPorts) {
    const ended = (run: LiveRun, outcome: Outcome): void => this.waiting.get(run.id)?.(outcome);
    this.schedulers = Array.from(
      { length: RULES + 1 },
      (_unset, place) => new Scheduler({ ...ports, ended }, meterAt(place)),
    );
  }

  configure(limits: Parameters<Scheduler['configure']>[0]): void {
    const sizes: Record<number, number> = { [SIDE_BY_SIDE]: PARALLEL_GATES, [RULES]: Infinity };
    for (const [place, scheduler] of this.schedulers.entries())
      scheduler.configure({ ...limits, poolSize: sizes[place] ?? limits.poolSize });
  }

  cancel(cause: Cause, id?: string): void {
    for (const scheduler of this.schedulers) scheduler.cancel(cause, id);
  }

  /** Resolves with how the run ended, and what that counts as. */
  run(run: LiveRun, signal: AbortSignal): Promise<{ answer: HookAnswer; status: RunStatus }> {
    const hook = this.ports.hookAt(run.hook.key);
    const depth = depthOf(run.env ?? process.env);
    const isParallel = depth === 0 && hook?.parallel;
    const place = hook && isRule(hook) ? RULES : isParallel ? SIDE_BY_SIDE : depth;
    const scheduler = this.schedulers[place];
    const cancel = (): void => scheduler?.cancel(causeOf(signal.reason, 'RUN_CANCELLED'), run.id);
    signal.addEventListener('abort', cancel);
    return new Promise((resolve) => {
      this.waiting.set(run.id, (outcome) => {
        signal.removeEventListener('abort', cancel);
        this.waiting.delete(run.id);
        const isLate = outcome.status === 'cancelled' && outcome.code === 'HOOK_TIMEOUT';
        const answer = this.conclude(run, isLate ? { ...outcome, status: 'timedOut' } : outcome);
        resolve({ answer, status: outcome.status });
      });
      this.ports.accepted(run);
      scheduler?.submit(run);
    });
  }

  /** Records the run, which may be one that died with an earlier engine. */
  conclude(run: LiveRun, outcome: Outcome): HookAnswer {
    const removed = {
      ...run.hook,
      trigger: run.event.hook_event_name,
      onError: 'continue',
    } as const;
    const answer = answerOfRun(this.ports.hookAt(run.hook.key) ?? removed, outcome);
    const isOverruled = run.isPastStopLimit && answer.decision === 'block';
    const recorded = isOverruled ? { ...answer, reason: stillObjecting(answer.reason) } : answer;
    this.ports.ended(run, { ...outcome, answer: recorded });
    return answer;
  }
}

function meterAt(place: number): PoolMeter | undefined {
  return place === RULES ? undefined : new PoolMeter(place === SIDE_BY_SIDE ? 'parallel' : 'gates');
}
