import type { Disposable } from '../../base/emitter';
import { BEAT_MS } from '../../changes/recording/recording';

interface Beating {
  beat(): void;
}

/** One timer for all that is being recorded or witnessed. */
export class Beats {
  private readonly parts = new Set<Beating>();
  private timer: NodeJS.Timeout | undefined;

  add(part: Beating): Disposable {
    this.parts.add(part);
    this.timer ??= setInterval(() => this.now(), BEAT_MS);
    return {
      dispose: () => {
        this.parts.delete(part);
        if (this.parts.size > 0) return;
        clearInterval(this.timer);
        this.timer = undefined;
      },
    };
  }

  async during<T>(part: Beating, work: () => Promise<T>): Promise<T> {
    const beating = this.add(part);
    try {
      return await work();
    } finally {
      beating.dispose();
    }
  }

  now(): void {
    for (const part of this.parts) part.beat();
  }
}
