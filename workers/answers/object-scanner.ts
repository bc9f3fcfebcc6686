import { LIMITS } from '../../src/base/limits';

/** What JSON may hold outside its strings, besides braces and white space. */
const BARE = new Set('[]:,+-.0123456789Eaeflnrstu');
const SPACE = new Set(' \t\r\n');
const BEFORE_VALUE = new Set(':,[');
const STRING_STOP = /["\\\n]/g;

export interface Pieces {
  text(text: string): void;
  /** Its braces and quotes balance, but it has not been parsed. */
  object(text: string): void;
}

/**
 * Splits a stream into outermost JSON objects and the text around them, in one pass. It holds only
 * the object that is open. One that breaks off, or outgrows the limit, is given up as text.
 */
export class ObjectScanner {
  private held = '';
  private depth = 0;
  private isInString = false;
  private isEscaped = false;
  /** The last character outside a string that was not white space. */
  private previous = '';

  constructor(private readonly pieces: Pieces) {}

  write(text: string): void {
    for (let index = 0; index < text.length;) {
      index = this.depth > 0 ? this.readObject(text, index) : this.readText(text, index);
    }
    if (this.held.length > LIMITS.eventBytes) this.release('text');
  }

  end(): void {
    if (this.depth > 0) this.release('text');
  }

  private readText(text: string, from: number): number {
    const brace = text.indexOf('{', from);
    if (brace !== from) this.pieces.text(text.slice(from, brace < 0 ? undefined : brace));
    if (brace < 0) return text.length;
    this.held = this.previous = '{';
    this.depth = 1;
    return brace + 1;
  }

  private readObject(text: string, from: number): number {
    let index = from;
    let isBroken = false;
    while (index < text.length && this.depth > 0 && !isBroken) {
      if (this.isInString && !this.isEscaped) {
        STRING_STOP.lastIndex = index;
        index = STRING_STOP.test(text) ? STRING_STOP.lastIndex - 1 : text.length;
        if (index === text.length) break;
      }
      if (this.accept(text.charAt(index))) index++;
      else isBroken = true;
    }
    this.held += text.slice(from, index);
    if (isBroken || this.depth === 0) this.release(isBroken ? 'text' : 'object');
    return index;
  }

  /** False if no JSON could go on with this character. */
  private accept(character: string): boolean {
    // An object in UTF-16 without a byte-order mark must stay whole, so that it is not taken for a log.
    if (character === '\0') return true;
    if (this.isInString) {
      if (character === '"' && !this.isEscaped) this.isInString = false;
      this.isEscaped = character === '\\' && !this.isEscaped;
      return character !== '\n';
    }
    if (SPACE.has(character)) return true;
    if (character === '"') this.isInString = true;
    else if (character === '}') this.depth--;
    else if (character === '{' && BEFORE_VALUE.has(this.previous)) this.depth++;
    else if (this.previous === '{' || !BARE.has(character)) return false;
    this.previous = character;
    return true;
  }

  private release(kind: keyof Pieces): void {
    const { held } = this;
    this.held = '';
    this.depth = 0;
    this.isInString = this.isEscaped = false;
    this.pieces[kind](held);
  }
}
