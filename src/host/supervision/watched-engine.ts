import { connect, type Channel, type Link } from '../../base/rpc';
import { SilenceWatch } from '../../base/silence';
import { SILENCE_MS } from '../../connect/socket/protocol';
import { PUT_BACK_MS, type EngineApi, type HostApi } from '../../model/contracts/host-engine';

const PING_MS = 1000;
/** While no caller waits, an engine may be this slow: some patterns take seconds to compile. */
const FROZEN_MS = 30_000;

export interface StartedEngine extends Omit<Channel, 'onClose'> {
  pid?: number;
  /** Resolves with how it ended, once its last message has been handled. */
  ended: Promise<string>;
  kill(): void;
}

/** The host's link to one engine, which is killed if it stops answering. */
export class WatchedEngine {
  readonly link: Link<EngineApi>;
  readonly ended: Promise<string>;
  /** Set if it was killed for its silence. */
  frozenMs: number | undefined;

  constructor(
    private readonly engine: StartedEngine,
    host: HostApi,
    isAwaited: () => boolean,
  ) {
    const onClose = (listener: () => void): void => void engine.ended.then(listener);
    this.link = connect<EngineApi>({ ...engine, onClose }, host);
    const silence = new SilenceWatch(SILENCE_MS.engine, (silentMs) => {
      if (silentMs < FROZEN_MS && !isAwaited()) return;
      this.frozenMs ??= silentMs;
      engine.kill();
    });
    engine.onMessage(() => silence.heard());
    const ping = (): void => void this.link.call('ping').catch(() => undefined);
    const pings = setInterval(ping, PING_MS).unref();
    this.ended = engine.ended.then((how) => {
      clearInterval(pings);
      silence.dispose();
      return this.frozenMs === undefined ? how : `it did not respond for ${this.frozenMs / 1000} s`;
    });
  }

  get pid(): number | undefined {
    return this.engine.pid;
  }

  /** Kills it once the unstaged work that it has aside, or is recovering, is back. */
  end(): void {
    const kill = (): void => this.kill();
    const timer = setTimeout(kill, PUT_BACK_MS);
    const extend = (isMoving: boolean): unknown => isMoving && timer.refresh();
    const asking = setInterval(() => {
      this.link.call('isMovingWork').then(extend, () => undefined);
    }, PING_MS);
    void this.ended.then(() => [timer, asking].forEach(clearTimeout));
    this.link.call('windDown').then(kill, () => undefined);
  }

  kill(): void {
    this.engine.kill();
  }
}
