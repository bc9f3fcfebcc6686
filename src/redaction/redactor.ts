import { isDeepStrictEqual } from 'node:util';
import { parseJson } from '../base/json';
import { shortened } from '../base/text';
import type { Secrets } from '../model/hooks/hook';
import { BUILT_IN_PATTERNS } from './built-in-patterns';
import { FINDERS } from './built-in/finders';
import { FinderScanner } from './finder';
import { anyPrefilter, compilePattern, type SecretPattern } from './pattern';
import { PatternScanner } from './pattern-scanner';
import type { Re2, Span } from './re2';
import type { Scanner } from './scanner';
import { REDACTED, RedactionStream, withheldNote } from './stream';
import { findBehindCodes, mayHaveCodes, unfinishedCode } from './terminal-codes';
import { ValueIndex, ValueScanner } from './value-scanner';

/** A piece with no place where a match could start is passed over at once. */
const PIECE = 32 * 1024;
/** How far past a cut `redactStart` reads, to see whether a secret lies across it. */
export const LOOK_AHEAD = 1024;

/** The one way in which text becomes fit to cut, store, show or send to a model. */
export class Redactor {
  private readonly patterns: SecretPattern[];
  private readonly mayMatch: (text: string) => boolean;
  private readonly values: ValueIndex | undefined;

  /** `known` comes from `KnownValues`. It is apart from `secrets`, since those are stored with a run. */
  constructor(
    readonly secrets: Secrets,
    private readonly re2: Re2,
    readonly known: string[] = [],
    alike?: Redactor,
  ) {
    const builtIn = secrets.builtIn ? BUILT_IN_PATTERNS.map(({ source }) => source) : [];
    const sources = [...builtIn, ...secrets.patterns];
    this.patterns = alike?.patterns ?? sources.map((source) => compilePattern(source, re2));
    this.mayMatch = alike?.mayMatch ?? anyPrefilter(this.patterns);
    this.values = secrets.builtIn && known.length > 0 ? new ValueIndex(known) : undefined;
  }

  redact(text: string): string {
    return this.redactOrWithhold(text).text;
  }

  /** Terminal codes hide no secret, and those outside one stay: the text may be a file's, to be edited. */
  redactOrWithhold(text: string): { text: string; withheld?: string } {
    if (mayHaveCodes(text)) {
      const { spans, withheld } = this.find(text);
      const note = withheld === undefined ? '' : withheldNote(withheld);
      return { text: withMarkers(text, spans) + note, withheld };
    }
    const stream = this.stream();
    let safe = '';
    let start = 0;
    for (; start + PIECE < text.length; start += PIECE)
      safe += stream.write(text.slice(start, start + PIECE));
    return { text: safe + stream.end(text.slice(start)), withheld: stream.withheld };
  }

  /**
   * The start of the redacted text, in a time that does not depend on the rest. It ends in `…` if there
   * is more, and early where only the rest could tell whether a secret begins.
   */
  redactStart(text: string, length: number): string {
    if (text.length <= length + LOOK_AHEAD) return shortened(this.redact(text), length);
    const window = text.slice(0, length + LOOK_AHEAD);
    const head = window.slice(0, window.length - unfinishedCode(window).length);
    const { spans } = this.find(head, false);
    const undecided = spans.pop();
    return shortened(`${withMarkers(head.slice(0, undecided?.start), spans)}…`, length);
  }

  /**
   * For text that may be an object which we wrote as JSON, whose escapes would hide line starts and
   * terminal codes. Each string in it is redacted by itself. The whole must still be redacted.
   */
  redactWithinJson(text: string): string {
    const parsed = parseCompactJson(text);
    if (!parsed) return text;
    return JSON.stringify(parsed, (_key, value: unknown) =>
      typeof value === 'string' ? this.redact(value) : value,
    );
  }

  /** Where the secrets lie, one span for each marker. What would be withheld counts as one. */
  spans(text: string): Span[] {
    return this.find(text).spans;
  }

  /** Its text must be free of terminal codes. */
  stream(): RedactionStream {
    return new RedactionStream(this.scanners(), this.mayMatch);
  }

  /** A redactor for these secrets: this one, if they are unchanged. */
  withSecrets(secrets: Secrets, known = this.known): Redactor {
    const isAlike = secrets === this.secrets || isDeepStrictEqual(secrets, this.secrets);
    if (isAlike && isDeepStrictEqual(known, this.known)) return this;
    return new Redactor(secrets, this.re2, known, isAlike ? this : undefined);
  }

  private scanners(): Scanner[] {
    return [
      ...this.patterns.map((pattern) => new PatternScanner(pattern, this.re2)),
      ...(this.secrets.builtIn ? FINDERS.map((finder) => new FinderScanner(finder)) : []),
      ...(this.values ? [new ValueScanner(this.values)] : []),
    ];
  }

  /** Of a text that goes on, the last span is the end that cannot be judged yet. */
  private find(text: string, isWhole = true): { spans: Span[]; withheld?: string } {
    let withheld: string | undefined;
    const scan = (subject: string): Span[] => {
      const spans: Span[] = [];
      const stream = new RedactionStream(this.scanners(), this.mayMatch, ({ start, end }) =>
        spans.push({ start, end: Math.min(end, subject.length) }),
      );
      if (isWhole) stream.end(subject);
      else if (subject) {
        stream.write(subject);
        spans.push({ start: Math.min(stream.decided, subject.length - 1), end: subject.length });
      }
      withheld ??= stream.withheld;
      return merged(spans);
    };
    // A secret may also lie within a code, as in a link's target.
    const spans = mayHaveCodes(text)
      ? merged([...scan(text), ...findBehindCodes(text, scan)])
      : scan(text);
    return { spans, withheld };
  }
}

function withMarkers(text: string, spans: Span[]): string {
  return [...spans, { start: text.length }]
    .map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start))
    .join(REDACTED);
}

/** Only such text is sure to come back the same from being parsed and written. */
function parseCompactJson(text: string): object | undefined {
  if (!/^[[{]/.test(text)) return undefined;
  const parsed = parseJson(text) as object | undefined;
  return JSON.stringify(parsed) === text ? parsed : undefined;
}

/** In order, with those that overlap made one. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}
