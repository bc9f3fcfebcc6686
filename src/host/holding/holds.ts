import { messageOf, type Cause } from '../../base/codes';
import type { Disk } from '../../base/disk';
import { Emitter } from '../../base/emitter';
import { approvalsFile } from '../../base/state-folder';
import type { OriginInquiry } from '../../model/contracts/engine-questions';
import { HELD } from '../../model/hooks/held';
import type { Hook } from '../../model/hooks/hook';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { LoadedFile } from '../loading/loaded-file';
import type { HostOptions } from '../options';
import { Approvals } from './approvals';
import { arrivalOf, listArrivals, type Arrival } from './arrival';
import { FileWatches } from './file-watches';
import { partOfFile, partsOnDisk, takeInventory, type Inventory } from './inventory';
import { judge, noteApproved, type AskGit } from './judge';
import { describeLoss, lostGates } from './lost-gates';

const IN_DOUBT: Cause = {
  code: 'HOOK_HELD',
  reason:
    'It has changed, and git could not be asked who changed it. The log says why. Approve it in the Hooks view.',
};

export interface HoldPorts {
  options(): HostOptions;
  ask(inquiry: OriginInquiry): Promise<string[]>;
  /** Loads the hook files, which ends in a `review`. */
  load(): Promise<void>;
  log(entry: LogEntry): void;
}

/** Knows which hooks git has added or changed, and keeps those from running until they are approved. */
export class Holds {
  private readonly news = new Emitter<Arrival[]>();
  /** Once for each content. */
  readonly onDidArrive = this.news.event;
  private readonly losses = new Emitter<Hook[]>();
  readonly onDidLoseGates = this.losses.event;
  /** By hook key. Gates are among them, but are never held. */
  arrivals: ReadonlyMap<string, Arrival> = new Map();
  private readonly records = new Map<string, Approvals>();
  private inventories = new Map<Approvals, Inventory>();
  private readonly told = new Set<string>();
  private readonly watches = new FileWatches(() => void this.ports.load());

  constructor(private readonly ports: HoldPorts) {}

  /** For `EngineConfig.approvedFiles`. */
  get approvedFiles(): Map<string, string | undefined> | undefined {
    if (this.ports.options().onArrival !== 'hold') return undefined;
    const hashes = new Map<string, string | undefined>();
    for (const [{ approved }, { files }] of this.inventories) {
      for (const [path, { key, parts }] of files)
        hashes.set(path, parts.find((part) => approved.has(part))?.slice(key.length + 1));
    }
    return hashes;
  }

  causeOf(hook: Hook): Cause | undefined {
    const isHolding = hook.background && this.ports.options().onArrival === 'hold';
    const arrival = isHolding ? this.arrivals.get(hook.key) : undefined;
    return arrival && (arrival.isInDoubt ? IN_DOUBT : HELD);
  }

  /** For a run that has found other content in a file than it was told to expect. */
  async isApproved(path: string, hash: string): Promise<boolean> {
    await this.ports.load();
    if (this.ports.options().onArrival !== 'hold') return true;
    return [...this.inventories].some(([{ approved }, { files }]) => {
      const key = files.get(path)?.key;
      return key !== undefined && approved.has(partOfFile(key, hash));
    });
  }

  /** The content that these had when they were listed, whatever the files hold by now. */
  async approve(arrivals: readonly Arrival[]): Promise<void> {
    for (const { hook, parts } of arrivals)
      for (const part of parts) this.records.get(hook.source.base)?.approved.add(part);
    await this.ports.load();
  }

  /** Part of each load, while events wait. */
  async review(loaded: LoadedFile[], disk: Disk): Promise<void> {
    const { onArrival, ...options } = this.ports.options();
    if (onArrival === undefined) return;
    const files = loaded.flatMap(({ inForce }) => inForce ?? []);
    const global = files.find(({ source }) => source.scope === 'global');
    const runners = { files, defaultRunner: options.defaultRunner ?? global?.defaultRunner };
    const own = loaded.filter(({ source }) => source.scope === 'workspace');
    const inventories = new Map<Approvals, Inventory>();
    const [arrivals, news]: [Arrival[], Arrival[]] = [[], []];
    const lost = new Map<string, Hook>();
    for (const base of new Set(own.map(({ source }) => source.base))) {
      const here = own.filter(({ source }) => source.base === base);
      const [record, inventory] = await Promise.all([
        this.recordOf(base, disk),
        takeInventory(here, runners),
      ]);
      inventories.set(record, inventory);
      if (onArrival !== 'report') await this.decide(here, inventory, record);
      const found = inventory.hooks.flatMap((makeup) => arrivalOf(makeup, record) ?? []);
      arrivals.push(...found.filter(({ isInDoubt }) => !isInDoubt || onArrival === 'hold'));
      if (onArrival === 'report') continue;
      for (const arrival of this.newsAmong(found, record)) {
        if (arrival.hook.enabled) news.push(arrival);
        else lost.set(arrival.hook.key, arrival.hook);
      }
      const before = this.inventories.get(record);
      for (const gate of await lostGates(before, inventory, record.seenAt ?? 0, this.ask))
        lost.set(gate.key, gate);
      if (onArrival === 'log') {
        // Each change is logged, also the one back to what was there before.
        record.reset(inventory.pieces.flatMap(({ parts }) => parts));
        noteApproved(inventory, record);
      }
    }
    this.inventories = inventories;
    this.arrivals = new Map(arrivals.map((arrival) => [arrival.hook.key, arrival]));
    if (news.length > 0) this.announce(news);
    if (lost.size > 0) this.announceLoss([...lost.values()]);
  }

  /** Stores and watches what a review has found. `lookedAt` is from before the files were read. */
  async remember(lookedAt: number): Promise<void> {
    const { onArrival, listenerFactories } = this.ports.options();
    if (onArrival === undefined) return;
    if (onArrival !== 'report') {
      for (const [record, inventory] of this.inventories)
        await this.save(record, inventory, lookedAt);
    }
    if (listenerFactories) this.watch();
  }

  dispose(): void {
    this.watches.dispose();
  }

  private async recordOf(base: string, disk: Disk): Promise<Approvals> {
    const { onArrival, stateRoot } = this.ports.options();
    let record = this.records.get(base);
    if (!record) {
      const real = await disk.realpath(base).catch(() => base);
      record = new Approvals(onArrival === 'log' ? undefined : approvalsFile(stateRoot, real));
      this.records.set(base, record);
    }
    await record.read(disk);
    return record;
  }

  private readonly ask: AskGit = (inquiry) =>
    this.ports.ask(inquiry).catch((error: unknown) => {
      const message = `Cannot tell whether git changed ${inquiry.path}. ${messageOf(error)}`;
      this.ports.log(logEntry('warning', message, { code: 'GIT_FAILED' }));
      return undefined;
    });

  private async decide(
    files: LoadedFile[],
    inventory: Inventory,
    record: Approvals,
  ): Promise<void> {
    if (record.seenAt === undefined || this.ports.options().onArrival === 'approve') {
      const present = [...partsOnDisk(files), ...inventory.pieces.flatMap(({ parts }) => parts)];
      for (const part of present) record.approved.add(part);
    } else if (inventory.hooks.length > 0)
      await judge(inventory, this.inventories.get(record), record, this.ask);
    noteApproved(inventory, record);
  }

  /** A held hook is told of in each session, as it still does not run. A gate is told of once. */
  private newsAmong(arrivals: Arrival[], { announced }: Approvals): Arrival[] {
    const isHolding = this.ports.options().onArrival === 'hold';
    return arrivals.filter(({ hook, parts, isInDoubt }) => {
      const isHeld = isHolding && hook.background;
      const told = isHeld ? this.told : announced;
      // A gate that git switches off is news too.
      if ((hook.background && !hook.enabled) || (isInDoubt && !isHeld)) return false;
      const untold = parts.filter((part) => !told.has(`${hook.id} ${part}`));
      for (const part of untold) told.add(`${hook.id} ${part}`);
      return untold.length > 0;
    });
  }

  private announce(news: Arrival[]): void {
    const held = news.filter(({ hook }) => this.causeOf(hook));
    const others = news.filter(({ hook }) => !this.causeOf(hook));
    if (held.length > 0) {
      const message = `Held until you approve them in the Hooks view: ${listArrivals(held)}.`;
      this.ports.log(logEntry('warning', message, { code: 'HOOK_HELD' }));
    }
    if (others.length > 0) {
      const message = `git brought these hooks, which are in force: ${listArrivals(others)}.`;
      this.ports.log(logEntry('warning', message, { code: 'HOOK_ARRIVED' }));
    }
    this.news.fire(news);
  }

  private announceLoss(gates: Hook[]): void {
    this.ports.log(logEntry('warning', describeLoss(gates), { code: 'HOOK_ARRIVED' }));
    this.losses.fire(gates);
  }

  private async save(record: Approvals, { pieces }: Inventory, lookedAt: number): Promise<void> {
    const inUse = new Set(pieces.flatMap(({ key, parts }) => [key, ...parts]));
    await record.save(lookedAt, inUse).catch((error: unknown) => {
      const message = `Approvals cannot be stored, and last only while this window is open: ${messageOf(error)}. Check the state folder.`;
      this.ports.log(logEntry('warning', message, { code: 'HISTORY_FAILED' }));
    });
  }

  private watch(): void {
    const checks = new Map<string, () => Promise<boolean>>();
    for (const [record, { files }] of this.inventories) {
      for (const path of files.keys()) checks.set(path, () => Promise.resolve(true));
      if (record.path !== undefined) checks.set(record.path, () => record.hasChanged());
    }
    this.watches.follow(checks);
  }
}
