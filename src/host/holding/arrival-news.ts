import { Emitter } from '../../base/emitter';
import type { Hook } from '../../model/hooks/hook';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { HostOptions } from '../options';
import type { Approvals } from './approvals';
import { listArrivals, type Arrival } from './arrival';
import { describeLoss } from './lost-gates';

/** Tells the person what git has brought, and which gates it has taken. */
export class ArrivalNews {
  private readonly arrivals = new Emitter<Arrival[]>();
  /** Once for each content. */
  readonly onDidArrive = this.arrivals.event;
  private readonly losses = new Emitter<Hook[]>();
  readonly onDidLoseGates = this.losses.event;
  private readonly told = new Set<string>();

  constructor(private readonly log: (entry: LogEntry) => void) {}

  /** What waits is told of in each session. What is in force is told of once. */
  untold(arrivals: Arrival[], { announced }: Approvals, source: HostOptions['source']): Arrival[] {
    return arrivals.filter(({ hook, parts, waits, isInDoubt }) => {
      if (!hook.enabled || (isInDoubt && !waits)) return false;
      // A log may reach nobody, so the next editor still has to tell.
      const told = waits || source === 'cli' ? this.told : announced;
      // Only what is stored is kept apart by folder.
      const name = told === announced ? hook.id : hook.key;
      const untold = parts.filter((part) => !told.has(`${name} ${part}`));
      for (const part of untold) told.add(`${name} ${part}`);
      return untold.length > 0;
    });
  }

  announce(news: Arrival[]): void {
    const held = news.filter(({ waits }) => waits);
    const others = news.filter(({ waits }) => !waits);
    if (held.length > 0) {
      const message = `Held until you approve them, in the Hooks view or with "agent-hooks approve": ${listArrivals(held)}.`;
      this.log(logEntry('warning', message, { code: 'HOOK_HELD' }));
    }
    if (others.length > 0) {
      const message = `git brought these hooks, which are in force: ${listArrivals(others)}.`;
      this.log(logEntry('warning', message, { code: 'HOOK_ARRIVED' }));
    }
    this.arrivals.fire(news);
  }

  announceLoss(gates: Hook[]): void {
    this.log(logEntry('warning', describeLoss(gates), { code: 'HOOK_ARRIVED' }));
    this.losses.fire(gates);
  }
}
