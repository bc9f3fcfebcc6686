import { resolve } from 'node:path';
import { messageOf, type Cause } from '../../base/codes';
import type { Disk } from '../../base/disk';
import { mainCounterpartOf } from '../../base/main-checkout';
import { approvalsFile } from '../../base/state-folder';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { OriginInquiry, Writer, WriterInquiry } from '../../model/contracts/engine-questions';
import { HELD } from '../../model/hooks/held';
import { isAgentGate, type Hook, type HookFile } from '../../model/hooks/hook';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { LoadedFile } from '../loading/loaded-file';
import type { HostOptions } from '../options';
import { Approvals } from './approvals';
import { heldTurnsOff, noticeOf, type Arrival } from './arrival';
import { ArrivalNews } from './arrival-news';
import { FileWatches } from './file-watches';
import { reviewFolder, storeOf, type FolderReview } from './folder-review';
import { partOfFile, takeInventory } from './inventory';
import type { AskGit } from './judge';
import { removeUnusedCode } from './kept-code';
import { withStaying, writeKeptGates } from './kept-gates';
import { lostGates } from './lost-gates';

const IN_DOUBT: Cause = {
  code: 'HOOK_HELD',
  reason:
    'It has changed, and git could not be asked who changed it. The log says why. Run "agent-hooks approve", or approve it in the Hooks view.',
};

interface HoldPorts {
  options(): HostOptions;
  ask(inquiry: OriginInquiry): Promise<string[]>;
  askWriter(inquiry: WriterInquiry): Promise<Writer | undefined>;
  /** Loads the hook files, which ends in a `review`. */
  load(): Promise<void>;
  log(entry: LogEntry): void;
}

/** Knows what git has added, changed or removed, and lets only what tightens apply until it is approved. */
export class Holds {
  private readonly news = new ArrivalNews((entry) => this.ports.log(entry));
  readonly onDidArrive = this.news.onDidArrive;
  readonly onDidLoseGates = this.news.onDidLoseGates;
  /** By hook key. */
  arrivals: ReadonlyMap<string, Arrival> = new Map();
  /** By folder, each with its path once links are resolved. */
  private readonly records = new Map<string, { record: Approvals; real: string }>();
  private reviews: FolderReview[] = [];
  private readonly saves: Promise<void>[] = [];
  private readonly watches = new FileWatches(() => void this.ports.load());

  constructor(private readonly ports: HoldPorts) {}

  get waiting(): Arrival[] {
    return [...this.arrivals.values()].filter(isWaiting);
  }

  /** For `EngineConfig.approvedFiles`. */
  get approvedFiles(): EngineConfig['approvedFiles'] {
    if (this.ports.options().onArrival !== 'hold') return undefined;
    const byHook: EngineConfig['approvedFiles'] = new Map();
    for (const { base, record, inventory } of this.reviews) {
      for (const { hook, files } of inventory.hooks) {
        if (!hook.background || files.length === 0) continue;
        const hashes = new Map<string, string | undefined>();
        for (const { title, hash, parts } of files) {
          const isApproved = parts.some((part) => record.approved.has(part));
          hashes.set(resolve(base, title), isApproved ? hash : undefined);
        }
        byHook.set(hook.key, hashes);
      }
    }
    return byHook;
  }

  /** For `EngineConfig.heldNotices`. */
  get notices(): Map<string, string> {
    return new Map(
      this.reviews.flatMap(({ base, arrivals }) =>
        arrivals.some(isWaiting) ? [[base, noticeOf(arrivals.filter(isWaiting), base)]] : [],
      ),
    );
  }

  /** For `FilesAsRead.versions`. A call must not overtake the watch on these. */
  get versions(): Map<string, string> {
    const versions = new Map<string, string>();
    for (const { record, inventory, arrivals } of this.reviews) {
      if (arrivals.some(isWaiting)) versions.set(record.path, record.version);
      const code = new Set(
        inventory.hooks.flatMap(({ hook, files }) => (isAgentGate(hook) ? files : [])),
      );
      for (const [path, file] of inventory.files)
        if (code.has(file)) versions.set(path, file.version);
    }
    return versions;
  }

  /** The file in force, with the gates, the patterns and the turns that git has taken from it. */
  withKept({ source }: LoadedFile, file: HookFile | undefined): HookFile | undefined {
    const review = this.reviews.find(({ base }) => base === source.base);
    if (!review || source.scope === 'global') return file;
    const kept = withStaying(source, file, review.staying, review.code);
    const isHeld = heldTurnsOff(review.inventory, review.record).length > 0;
    return kept && isHeld ? { ...kept, keepTurns: true } : kept;
  }

  /** Whether this is a gate as it was last approved, which its file has no more. */
  isKept(key: string): boolean {
    return this.reviews.some(({ staying }) => staying.some(({ gate }) => gate?.key === key));
  }

  /** Those of these that would have run on a pull. */
  heldPullHooks(arrivals: readonly Arrival[]): Hook[] {
    const keys = new Set(arrivals.filter(isWaiting).map(({ hook }) => hook.key));
    const hooks = this.reviews.flatMap(({ inventory }) => inventory.hooks.map(({ hook }) => hook));
    return hooks.filter(({ key, trigger }) => trigger === 'GitPull' && keys.has(key));
  }

  causeOf({ key }: Hook): Cause | undefined {
    const arrival = this.arrivals.get(key);
    if (!arrival?.waits || this.isKept(key)) return undefined;
    return arrival.isInDoubt ? IN_DOUBT : HELD;
  }

  /** For a run that has found other content in a file than it was told to expect. */
  async isApproved(path: string, hash: string): Promise<boolean> {
    await this.ports.load();
    if (this.ports.options().onArrival !== 'hold') return true;
    return this.reviews.some(({ record, inventory }) => {
      const key = inventory.files.get(path)?.key;
      return key !== undefined && record.approved.has(partOfFile(key, hash));
    });
  }

  /** The content that these had when they were listed, whatever the files hold by now. */
  async approve(arrivals: readonly Arrival[]): Promise<void> {
    for (const { hook, parts } of arrivals)
      for (const part of parts) this.records.get(hook.source.base)?.record.approved.add(part);
    await this.ports.load();
  }

  /** Part of each load, while events wait. `lookedAt` is from before the files were read. */
  async review(loaded: LoadedFile[], disk: Disk, lookedAt: number): Promise<void> {
    const { onArrival, listenerFactories, role, source: hostSource } = this.ports.options();
    if (onArrival === undefined) return;
    const own = loaded.filter(({ source }) => source.scope === 'workspace');
    const reviews: FolderReview[] = [];
    const news: Arrival[] = [];
    const lost = new Map<string, Hook>();
    for (const base of new Set(own.map(({ source }) => source.base))) {
      const before = this.reviews.find((earlier) => earlier.base === base)?.inventory;
      const review = await this.reviewOne(base, loaded, before, disk);
      const { record } = review;
      reviews.push(review);
      if (onArrival === 'report') continue;
      news.push(...this.news.untold(review.arrivals, record, hostSource));
      for (const gate of await lostGates(before, review, this.ask)) lost.set(gate.key, gate);
      const saving = this.save(review, lookedAt).catch(this.cannotStore);
      this.saves.push(saving);
      // A caller reads what is stored as soon as it has its answer. An editor that starts has no time to wait.
      if (before || role !== 'editor' || review.arrivals.some(isWaiting)) await saving;
    }
    this.reviews = reviews;
    this.arrivals = new Map(
      reviews.flatMap(({ arrivals }) => arrivals.map((arrival) => [arrival.hook.key, arrival])),
    );
    if (news.length > 0) this.news.announce(news);
    if (lost.size > 0) this.news.announceLoss([...lost.values()]);
    if (listenerFactories) this.watch();
  }

  /** Resolves once what the last review found is stored. */
  async stored(): Promise<void> {
    await Promise.all(this.saves.splice(0));
  }

  dispose(): void {
    this.watches.dispose();
  }

  private async reviewOne(
    base: string,
    loaded: LoadedFile[],
    before: FolderReview['inventory'] | undefined,
    disk: Disk,
  ): Promise<FolderReview> {
    const { onArrival, defaultRunner } = this.ports.options();
    const files = loaded.filter(({ source }) => source.scope !== 'global' && source.base === base);
    const record = await this.recordOf(base, disk);
    const inForce = loaded.flatMap((file) => file.inForce ?? []);
    const global = inForce.find(({ source }) => source.scope === 'global');
    const runners = { files: inForce, defaultRunner: defaultRunner ?? global?.defaultRunner };
    return reviewFolder(
      { base, record, inventory: await takeInventory(files, runners, record.texts) },
      {
        files,
        before,
        approvesAll: onArrival === 'approve',
        askGit: this.ask,
        askWriter: (inquiry) => this.unlessGitFails(this.ports.askWriter(inquiry), inquiry),
        failed: this.cannotStore,
      },
    );
  }

  private async recordOf(base: string, disk: Disk): Promise<Approvals> {
    const { stateRoot } = this.ports.options();
    const known = this.records.get(base);
    const real = known?.real ?? (await disk.realpath(base).catch(() => base));
    const record = known?.record ?? new Approvals(approvalsFile(stateRoot, real));
    this.records.set(base, { record, real });
    await record.read(disk);
    const main = !known && record.seenAt === undefined ? mainCounterpartOf(real) : undefined;
    if (main !== undefined) {
      const inherited = new Approvals(approvalsFile(stateRoot, main));
      await inherited.read(disk);
      record.inherit(inherited);
    }
    return record;
  }

  private readonly ask: AskGit = (inquiry) => this.unlessGitFails(this.ports.ask(inquiry), inquiry);

  private unlessGitFails<T>(asked: Promise<T>, { path }: { path: string }): Promise<T | undefined> {
    return asked.catch((error: unknown) => {
      const message = `Cannot tell whether git changed ${path}. ${messageOf(error)}`;
      this.ports.log(logEntry('warning', message, { code: 'GIT_FAILED' }));
      return undefined;
    });
  }

  private async save(review: FolderReview, lookedAt: number): Promise<void> {
    const { base, record, inventory, staying } = review;
    const inUse = new Set([
      ...inventory.pieces.flatMap(({ key, parts }) => [key, ...parts]),
      ...staying.map(({ release }) => release),
    ]);
    const kept = record.kept ?? [];
    await record.save(lookedAt, inUse);
    const { stateRoot } = this.ports.options();
    await Promise.all([
      writeKeptGates(kept, this.records.get(base)?.real ?? base, stateRoot),
      removeUnusedCode(kept, storeOf(record)),
    ]);
  }

  private readonly cannotStore = (error: unknown): void => {
    const message = `Approvals cannot be stored, and last only while this host runs: ${messageOf(error)}. Check the state folder.`;
    this.ports.log(logEntry('warning', message, { code: 'HISTORY_FAILED' }));
  };

  private watch(): void {
    const checks = new Map<string, () => Promise<boolean>>();
    for (const { record, inventory } of this.reviews) {
      for (const path of inventory.files.keys()) checks.set(path, () => Promise.resolve(true));
      checks.set(record.path, () => record.hasChanged());
    }
    this.watches.follow(checks);
  }
}

function isWaiting({ waits, hook }: Arrival): boolean {
  return waits && hook.enabled;
}
