import { StringDecoder } from 'node:string_decoder';
import { LIMITS } from '../src/base/limits';
import type { Redactor } from '../src/redaction/redactor';
import { unfinishedCode, withoutCodes } from '../src/redaction/terminal-codes';

/** Leaves room for the mark at the cut. */
const HALF = LIMITS.outputBytes / 2 - 100;
const MAX_LINE = 8192;
const LINE_FEED = 0x0a;

export interface OutputStream {
  write(chunk: string | Uint8Array): void;
  end(): void;
}

export function both(...streams: OutputStream[]): OutputStream {
  return {
    write: (chunk) => streams.forEach((stream) => stream.write(chunk)),
    end: () => streams.forEach((stream) => stream.end()),
  };
}

/** Another program's words, redacted and then cut to fit a one-line reason. */
export function brief(text: string, redactor: Redactor): string {
  const line = redactor.redact(withoutCodes(text)).replace(/\s+/g, ' ').trim();
  return line.length > 400 ? `${line.slice(0, 400)}…` : line;
}

/** Redacts everything that is printed, and only then keeps its start and its end. */
export class OutputCollector {
  /** Why the rest of a stream was withheld, if it was. */
  withheld: string | undefined;
  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private cutBytes = 0;
  private endsInLine = false;
  /** For each open stream, the redacted start of the line that it is in. */
  private readonly unfinishedLines = new Set<() => string>();

  constructor(private readonly redactor: Redactor) {}

  /**
   * Each source needs a stream of its own, or a line on stderr could split a token on stdout.
   * Terminal codes go first, for the same reason. Streams are merged by whole lines, and
   * `onLines` sees them as they are kept.
   */
  open(onLines?: (text: string) => void): OutputStream {
    const decoder = new StringDecoder('utf8');
    const redaction = this.redactor.stream();
    let code = '';
    let line = '';
    const unfinished = (): string => line;
    this.unfinishedLines.add(unfinished);
    return {
      write: (chunk) => {
        const text = code + (typeof chunk === 'string' ? chunk : decoder.write(chunk));
        code = unfinishedCode(text);
        line += redaction.write(withoutCodes(text.slice(0, text.length - code.length)));
        const whole = line.length > MAX_LINE ? line.length : line.lastIndexOf('\n') + 1;
        this.keep(line.slice(0, whole));
        onLines?.(line.slice(0, whole));
        line = line.slice(whole);
      },
      end: () => {
        const rest = line + redaction.end(code + decoder.end());
        this.withheld ??= redaction.withheld;
        this.unfinishedLines.delete(unfinished);
        this.keep(rest);
      },
    };
  }

  /** False if its middle was cut out, or its end withheld. */
  get isWhole(): boolean {
    return this.withheld === undefined && this.cutBytes === 0 && this.tailBytes <= HALF;
  }

  /** An empty collector with the same secrets. */
  sibling(): OutputCollector {
    return new OutputCollector(this.redactor);
  }

  /** Adds a whole text, on a line of its own. */
  add(text: string): void {
    const stream = this.open();
    if (text && this.endsInLine) this.keep('\n');
    stream.write(this.redactor.redactWithinJson(text));
    stream.end();
  }

  /** Adds all that another collector was given, on a line of its own. */
  append(other: OutputCollector): void {
    if (other.headBytes === 0) return;
    if (this.endsInLine) this.keep('\n');
    other.trimTail();
    for (const bytes of [...other.head, ...other.tail]) this.keep(bytes);
    // If the other was cut, its tail alone fills this one's, so the two cuts are one.
    this.cutBytes += other.cutBytes;
  }

  text(): string {
    if (this.headBytes === 0) return '';
    this.trimTail();
    if (this.cutBytes === 0) return Buffer.concat([...this.head, ...this.tail]).toString();
    const head = new StringDecoder('utf8').write(Buffer.concat(this.head));
    const tail = Buffer.concat(this.tail)
      .toString()
      .replace(/^\uFFFD{1,3}/, '');
    return `${head}\n[… ${this.cutBytes} bytes of output cut …]\n${tail}`;
  }

  /** The end of what has been printed: at least `length` characters, if there are so many. */
  latest(length: number): string {
    const parts = this.cutBytes === 0 ? [...this.head, ...this.tail] : this.tail;
    const wanted = 4 * length;
    let first = parts.length;
    for (let bytes = 0; first > 0 && bytes < wanted;) bytes += parts[--first]?.length ?? 0;
    const kept = Buffer.concat(parts.slice(first)).subarray(-wanted).toString();
    return (
      kept +
      Array.from(this.unfinishedLines, (line) => line())
        .filter(Boolean)
        .join('\n')
    );
  }

  private keep(text: string | Buffer): void {
    if (text.length === 0) return;
    const bytes = typeof text === 'string' ? Buffer.from(text) : text;
    this.endsInLine = bytes.at(-1) !== LINE_FEED;
    const room = Math.min(HALF - this.headBytes, bytes.length);
    if (room > 0) this.head.push(bytes.subarray(0, room));
    if (room < bytes.length) this.tail.push(bytes.subarray(room));
    this.headBytes += room;
    this.tailBytes += bytes.length - room;
    if (this.tailBytes > 4 * HALF) this.trimTail();
  }

  private trimTail(): void {
    if (this.tailBytes <= HALF) return;
    this.tail = [Buffer.concat(this.tail).subarray(-HALF)];
    this.cutBytes += this.tailBytes - HALF;
    this.tailBytes = HALF;
  }
}
