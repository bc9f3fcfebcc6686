import { CodedError } from '../../base/codes';
import { LIMITS } from '../../base/limits';
import { LinkClosed, type Link } from '../../base/rpc';
import type { EngineApi, RunRequest, Update, Watch } from '../../model/contracts/host-engine';
import type { WatchedEngine } from './watched-engine';

interface HeldRequest {
  request: RunRequest;
  resolve(runIds: string[]): void;
  reject(error: Error): void;
}

/** Made again to each new engine, until one answers. */
interface HeldCall {
  make(link: Link<EngineApi>): Promise<void>;
  reject(error: Error): void;
}

interface HeldWatch {
  watch: Watch;
  failed(error: unknown): void;
  started(): void;
}

/** What an engine has to be given: events until it has accepted them, and watches while they last. */
export class Backlog {
  private readonly requests = new Map<string, HeldRequest>();
  private readonly watches = new Map<string, HeldWatch>();
  private readonly calls = new Set<HeldCall>();
  private readonly unsent = new Set<HeldRequest | HeldWatch | HeldCall>();

  get hasRequests(): boolean {
    return this.requests.size + this.calls.size > 0;
  }

  get hasCalls(): boolean {
    return this.calls.size > 0;
  }

  /** Resolves with the ids of the runs that the event became. */
  addRequest(request: RunRequest): Promise<string[]> {
    if (this.requests.size >= LIMITS.waitingRuns) {
      const message = `${LIMITS.waitingRuns} events are waiting for the engine already.`;
      return Promise.reject(new CodedError('EVENT_DROPPED', message));
    }
    return new Promise((resolve, reject) => {
      const held = { request, resolve, reject };
      this.requests.set(request.event.uuid, held);
      this.unsent.add(held);
    });
  }

  /** Once the signal has fired, the call is made no more. */
  addCall<T>(call: (link: Link<EngineApi>) => Promise<T>, signal: AbortSignal): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      signal.throwIfAborted();
      const make: HeldCall['make'] = async (link) => {
        const result = await call(link);
        this.calls.delete(held);
        resolve(result);
      };
      const held: HeldCall = { make, reject };
      this.calls.add(held);
      this.unsent.add(held);
      signal.addEventListener('abort', () => {
        this.calls.delete(held);
        this.unsent.delete(held);
        reject(signal.reason as Error);
      });
    });
  }

  addWatch(held: HeldWatch): void {
    this.watches.set(held.watch.key, held);
    this.unsent.add(held);
  }

  /** Returns whether an engine has been given it. */
  removeWatch(key: string): boolean {
    const held = this.watches.get(key);
    this.watches.delete(key);
    held?.started();
    return held !== undefined && !this.unsent.delete(held);
  }

  apply(update: Update): void {
    if (update.type === 'accepted' && update.event !== undefined) {
      this.requests
        .get(update.event)
        ?.resolve([...update.runs.map((run) => run.id), ...(update.joined ?? [])]);
      this.requests.delete(update.event);
    } else if (update.type === 'cursor') {
      const watch = this.watches.get(update.watch)?.watch;
      if (watch?.kind === 'reflog') watch.cursor = update.cursor;
    }
  }

  /** Events go first: a watch starts git, which would hold them up. */
  sendTo({ link }: WatchedEngine): void {
    const unsent = [...this.unsent];
    this.unsent.clear();
    const requests = unsent.flatMap((held) => ('request' in held ? held.request : []));
    if (requests.length > 0) {
      // If the engine dies, the next one gets them.
      link.call('post', requests).then(
        (failed) => failed.forEach((uuid) => this.drop(uuid)),
        () => undefined,
      );
    }
    for (const held of unsent) {
      if ('make' in held) {
        held.make(link).catch((error: unknown) => {
          if (!(error instanceof LinkClosed) && this.calls.delete(held))
            held.reject(error as Error);
        });
      } else if ('watch' in held) {
        link.call('startWatch', held.watch).then(
          () => held.started(),
          (error: unknown) => error instanceof LinkClosed || held.failed(error),
        );
      }
    }
  }

  /** For a new engine, which has seen none of it. */
  rewind(): void {
    for (const held of [...this.watches.values(), ...this.requests.values(), ...this.calls])
      this.unsent.add(held);
  }

  /** When no engine will come: because no hook needs one, or because of an error. */
  abandon(error?: Error): void {
    for (const held of this.requests.values()) {
      if (error) held.reject(error);
      else held.resolve([]);
      this.unsent.delete(held);
    }
    this.requests.clear();
    if (!error) return;
    for (const held of this.calls) {
      held.reject(error);
      this.unsent.delete(held);
    }
    this.calls.clear();
    for (const held of [...this.watches.values()]) held.failed(error);
  }

  private drop(uuid: string): void {
    this.requests
      .get(uuid)
      ?.reject(new CodedError('EVENT_DROPPED', 'The engine could not match the event.'));
    this.requests.delete(uuid);
  }
}
