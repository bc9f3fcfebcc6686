import type { EngineSide } from '../../../src/model/contracts/engine-worker';

const TICK_MS = 10;
/** An agent may start a tool just before it says so. */
const HEAD_START_MS = 25;
/** The agents' own tools that change no file. */
const HARMLESS = new Set([
  ...['Read', 'Glob', 'Grep', 'LS', 'WebFetch', 'WebSearch', 'TodoWrite', 'StructuredOutput'],
  ...['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'web_fetch'],
  ...['google_web_search', 'write_todos', 'view', 'grep', 'rg', 'report_intent'],
]);

/** Tells when an agent is using a tool, such as its shell, that may change files that it does not name. */
export class UnnamedWrites {
  private readonly open = new Set<string | undefined>();
  /** What is read now was not there at the tick before last, however busy this thread has been. */
  private ticks: [number, number] = [Date.now(), Date.now()];
  private readonly timer = setInterval(() => (this.ticks = [this.ticks[1], Date.now()]), TICK_MS);

  constructor(private readonly mayWrite: EngineSide['mayWrite']) {}

  started(id: string | undefined, tool: string): void {
    if (HARMLESS.has(tool)) return;
    if (this.open.size === 0) this.mayWrite(true, this.ticks[0] - HEAD_START_MS);
    this.open.add(id);
  }

  ended(id: string | undefined): void {
    if (this.open.delete(id) && this.open.size === 0) this.mayWrite(false, Date.now());
  }

  close(): void {
    clearInterval(this.timer);
    for (const id of this.open) this.ended(id);
  }
}
