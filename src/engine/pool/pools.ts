import { isDeepStrictEqual } from 'node:util';
import type { EngineConfig } from '../../model/contracts/engine-config';
import { MAX_DEPTH } from '../../model/runs/chain';
import { PARALLEL_GATES } from '../../model/worker-settings';
import { Pool } from './pool';
import type { PoolEvents, PoolKind, Workers } from './workers';

const WARM_UP_DELAY_MS = 50;

/** The pool for background runs and the one for gates. Each starts on first need. */
export class Pools implements Workers {
  private readonly pools = new Map<PoolKind, Pool>();
  private config!: EngineConfig;

  constructor(private readonly events: PoolEvents) {}

  /** Attempts that are under way finish on the pool that they began on. */
  configure(config: EngineConfig): void {
    if (this.pools.size > 0 && !isDeepStrictEqual(config.settings, this.config.settings)) {
      for (const pool of this.pools.values()) pool.close();
      this.pools.clear();
    }
    this.config = config;
    this.enterWorkspace();
    // A first worker starts before an event needs it, but leaves the cores to those that came early.
    if (config.files.some(({ hooks }) => hooks.some((hook) => hook.background)))
      setTimeout(() => this.get('background'), WARM_UP_DELAY_MS);
  }

  get(kind: PoolKind): Pool {
    this.enterWorkspace();
    const { settings } = this.config;
    const count =
      kind === 'gates' ? settings.gates * (MAX_DEPTH + 1) + PARALLEL_GATES : settings.count;
    const pool = this.pools.get(kind) ?? new Pool({ ...settings, count }, this.events);
    this.pools.set(kind, pool);
    return pool;
  }

  /**
   * Threads share one working folder. This is the right one for modules unless several have hooks. It is
   * entered again for each attempt: a folder that was deleted and made anew is another one to the system,
   * and no worker can start in one that is gone.
   */
  private enterWorkspace(): void {
    const { files } = this.config;
    const own = files.find(({ source, hooks }) => source.scope === 'workspace' && hooks.length > 0);
    try {
      process.chdir((own ?? files.at(-1))?.source.base ?? '/');
    } catch {
      process.chdir('/');
    }
  }
}
