import { errorOf, type Cause } from '../../base/codes';

/** The calls that this engine has taken and not yet answered. No other engine can finish one. */
export class OpenCalls {
  /** Set once the engine is to end or be replaced. New calls are then left to the next. */
  isClosed = false;
  private readonly open = new Map<Promise<unknown>, { stop: AbortController; uuid?: string }>();

  run<T>(work: (signal: AbortSignal) => Promise<T>, uuid?: string): Promise<T> {
    const stop = new AbortController();
    const result = work(stop.signal).finally(() => this.open.delete(result));
    this.open.set(result, { stop, uuid });
    return result;
  }

  /** Stops the gates of one call, or of all. */
  abandon(cause: Cause, uuid?: string): void {
    for (const call of this.open.values())
      if (uuid === undefined || call.uuid === uuid) call.stop.abort(errorOf(cause));
  }

  /** Resolves at a moment when none is open. */
  async ended(): Promise<void> {
    while (this.open.size > 0) await Promise.allSettled(this.open.keys());
  }
}
