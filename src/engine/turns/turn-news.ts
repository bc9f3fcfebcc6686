import type { Update } from '../../model/contracts/host-engine';
import type { LiveTurn } from './live-turn';

/** The host hears of a turn this often at most. */
const EVERY_MS = 100;

/** Tells the host which of a folder's turns have changed, and whether an agent may be writing there. */
export class TurnNews {
  private readonly untold = new Set<string>();
  private wasWriting = false;

  constructor(
    private readonly folder: string,
    private readonly turns: () => LiveTurn[],
    private readonly update: (update: Update) => void,
  ) {}

  changed({ log, isWriting }: LiveTurn): void {
    if (this.untold.size === 0) setTimeout(() => this.tell(), EVERY_MS).unref();
    this.untold.add(log.id);
    // The editor must know of a write before it comes.
    if (isWriting && !this.wasWriting) this.tell();
  }

  private tell(): void {
    if (this.untold.size === 0) return;
    const writers = this.turns().filter(({ isWriting }) => isWriting);
    const isWriting = (this.wasWriting = writers.length > 0);
    const knowsWriter = writers.some(({ agent }) => agent.pid !== undefined);
    for (const id of this.untold)
      this.update({ type: 'turn', folder: this.folder, id, isWriting, knowsWriter });
    this.untold.clear();
  }
}
