import { messageOf, type Cause } from '../../base/codes';
import type { Watch } from '../../model/contracts/host-engine';
import type { EventFields } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { Trigger } from '../../model/triggers';
import { haveSameTargets, targetsOf, type ListenerFactories } from './listener-factories';
import { listenerKey, type Listener, type ListenerTarget } from './listener';

const NO_LISTENER: Cause = {
  code: 'LISTENER_FAILED',
  reason: 'Its listener could not be registered. The log says why.',
};

interface CoveragePorts {
  emit(fields: EventFields, folder: string): void;
  watch: (watch: Watch) => Listener;
  failed(entry: LogEntry): void;
}

interface Entry {
  target: ListenerTarget;
  listener?: Listener;
  settled?: Promise<void>;
}

/**
 * Holds exactly one listener for each target in use, however often the hooks are reloaded, and knows
 * which hooks are left without one.
 */
export class TriggerCoverage {
  /** By listener key. */
  private readonly entries = new Map<string, Entry>();
  /** The keys of the entries that could not be registered. */
  private readonly failed = new Set<string>();
  private folders: readonly string[] = [];

  constructor(
    private readonly factories: ListenerFactories | undefined,
    private readonly ports: CoveragePorts,
  ) {}

  get active(): ListenerTarget[] {
    return [...this.entries].flatMap(([key, { target }]) => (this.failed.has(key) ? [] : target));
  }

  /** Listeners that are still wanted are left untouched, so that they miss nothing. */
  sync(
    hooks: Hook[],
    folders: readonly string[],
    isOurs: (target: ListenerTarget) => boolean = () => true,
  ): void {
    if (!this.factories) return;
    const before = this.folders;
    this.folders = folders;
    const targets = withoutAlike(hooks)
      .flatMap((hook) => targetsOf(hook, folders))
      .filter((target) => folders.includes(target.folder) && isOurs(target));
    const wanted = new Map(targets.map((target) => [listenerKey(target), target]));
    for (const key of this.entries.keys()) if (!wanted.has(key)) this.remove(key);
    for (const [key, target] of wanted)
      if (!this.entries.has(key)) this.register(key, target, !before.includes(target.folder));
  }

  /** A global hook stays on while it has a listener in any folder. */
  faultOf(hook: Hook): Cause | undefined {
    if (this.failed.size === 0) return undefined;
    const keys = targetsOf(hook, this.folders).map(listenerKey);
    return keys.length > 0 && keys.every((key) => this.failed.has(key)) ? NO_LISTENER : undefined;
  }

  /** Lets the next `sync` try again. */
  forgetFailures(): void {
    for (const key of this.failed) this.remove(key);
  }

  /** Resolves when every listener has registered or failed. */
  async settled(): Promise<void> {
    for (const entry of [...this.entries.values()]) await entry.settled;
  }

  private register(key: string, target: ListenerTarget, isOpening: boolean): void {
    const { trigger, folder } = target;
    const entry: Entry = { target };
    this.entries.set(key, entry);
    const fail = (error: unknown): void => {
      if (this.entries.get(key) !== entry) return;
      this.failed.add(key);
      entry.listener?.dispose();
      entry.listener = undefined;
      const message = `Cannot listen for ${trigger} in ${folder}, so its hooks are off until a hook file changes. ${messageOf(error)}`;
      this.ports.failed(logEntry('error', message, { code: 'LISTENER_FAILED' }));
    };
    const emit = (fields: EventFields): void => this.ports.emit(fields, folder);
    try {
      entry.listener = this.factories?.[trigger]?.(target, {
        emit,
        watch: this.ports.watch,
        isOpening,
      });
      entry.settled = entry.listener?.ready?.catch(fail);
    } catch (error) {
      fail(error);
    }
  }

  private remove(key: string): void {
    const listener = this.entries.get(key)?.listener;
    this.entries.delete(key);
    this.failed.delete(key);
    listener?.dispose();
  }
}

/** A file may have a thousand hooks that need the same listener. */
function withoutAlike(hooks: Hook[]): Hook[] {
  const last = new Map<Trigger, Hook>();
  return hooks.filter((hook) => {
    const other = last.get(hook.trigger);
    last.set(hook.trigger, hook);
    return !other || !haveSameTargets(hook, other);
  });
}
