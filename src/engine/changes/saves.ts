import { decodeText, encodeLike } from '../../base/text';
import { asWritten, observe } from '../../changes/store/observe';
import type { Store } from '../../changes/store/store';
import type { Observation } from '../../changes/store/timeline';

/** For a file whose mode is no longer known. */
const PRIVATE_FILE = 0o100600;

/** The saves that the editor has announced, and not yet made. By real path. */
export class Saves {
  private readonly underWay = new Map<string, { over: Promise<void>; end(): void }>();

  /** The editor says nothing of a save that fails, so each is over after `maxMs`. */
  constructor(private readonly maxMs: number) {}

  has(path: string): boolean {
    return this.underWay.has(path);
  }

  /** Resolves when that save is over. */
  begin(path: string): Promise<void> {
    this.end(path);
    const timer = setTimeout(() => this.end(path), this.maxMs);
    let done: () => void;
    const over = new Promise<void>((resolve) => (done = resolve)).then(() => clearTimeout(timer));
    this.underWay.set(path, { over, end: () => done() });
    return over;
  }

  end(path: string): void {
    this.underWay.get(path)?.end();
    this.underWay.delete(path);
  }

  /** Undefined if none of these files is being saved. */
  over(isAmong: (path: string) => boolean): Promise<unknown> | undefined {
    const waits = [...this.underWay].flatMap(([path, { over }]) => (isAmong(path) ? over : []));
    return waits.length > 0 ? Promise.all(waits) : undefined;
  }
}

/** What the person has just written. With the saved `text`, it is known even if it is overwritten already. */
export function observeSave(
  store: Store,
  path: string,
  { text, wasAnnounced }: { text?: string; wasAnnounced?: boolean },
): Observation[] {
  const now = observe(store, path);
  const report = { writer: 'person', stage: 'changed', wasAnnounced } as const;
  // A run may have removed the file already.
  const content =
    text === undefined
      ? null
      : (store.read(now.found) ?? { bytes: Buffer.of(), mode: PRIVATE_FILE });
  const onDisk = content && decodeText(content.bytes).text;
  if (!content || text === undefined || (onDisk ?? text) === text) return [{ ...now, ...report }];
  const found = store.keepTemporarily({
    bytes: encodeLike(content.bytes, text),
    mode: content.mode,
  });
  return asWritten(now, found, report);
}
