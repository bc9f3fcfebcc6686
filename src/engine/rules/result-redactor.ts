import { at, parseJson } from '../../base/json';
import { pacer } from '../../base/pace';
import type { Redactor } from '../../redaction/redactor';
import { REDACTED } from '../../redaction/stream';
import { mayHaveCodes, unfinishedCode, withoutCodes } from '../../redaction/terminal-codes';

const PIECE = 16 * 1024;
/** A longer value is a document, which its name does not make a secret. */
const MAX_NAMED_VALUE = 4096;
const MEDIA = /^(?:image|audio|video|pdf|application\/pdf)\b/;
const MEDIA_TYPE_KEYS = ['type', 'mimeType', 'mime_type', 'media_type'];
const MEDIA_KEYS = ['base64', 'data', 'blob'];

/** Redacts a result of any size in short turns. What holds no secret comes back as the same value. */
export class ResultRedactor {
  private readonly giveWay: ReturnType<typeof pacer>;

  constructor(
    private readonly redactor: Redactor,
    signal: AbortSignal,
  ) {
    this.giveWay = pacer(signal);
  }

  async text(text: string): Promise<string> {
    await this.giveWay();
    if (text.length <= PIECE) return this.redactor.redact(text);
    const safe = await this.inPieces(text);
    if (!mayHaveCodes(safe)) return safe;
    // A colour inside a secret hides it from the patterns. Only then do the colours have to go.
    const plain = await this.withoutCodes(safe);
    const safer = await this.inPieces(plain);
    return safer === plain ? safe : safer;
  }

  /** A picture is left alone: it cannot be read, and one chance match in its bytes would break it. */
  async value(value: unknown, keepsNumbers: boolean, isInMedia = false): Promise<unknown> {
    if (typeof value === 'string') return this.text(value);
    if (typeof value !== 'object' || value === null) return value;
    await this.giveWay();
    const isList = Array.isArray(value);
    const isMedia = isInMedia || MEDIA_TYPE_KEYS.some((key) => isMediaType(at(value, key)));
    const entries: [string | number, unknown][] = [];
    let isChanged = false;
    const members: Iterable<[string | number, unknown]> = isList
      ? value.entries()
      : Object.entries(value);
    for (const [key, member] of members) {
      let [name, safe]: [string | number, unknown] = [key, member];
      if (!isBytes(key, member, isMedia, value))
        safe = await this.value(member, keepsNumbers, isMedia);
      if (typeof key === 'string') {
        name = await this.text(key);
        if (typeof safe === 'string' || (typeof safe === 'number' && !keepsNumbers))
          safe = this.besideItsName(key, safe);
      }
      isChanged ||= name !== key || safe !== member;
      entries.push([name, safe]);
    }
    if (!isChanged) return value;
    return isList ? entries.map(([, member]) => member) : Object.fromEntries(entries);
  }

  /** Some secrets are known only by the name in front of them, as in `"password":"…"`. */
  private besideItsName(name: string, value: string | number): unknown {
    const text = String(value);
    if (name.length + text.length > MAX_NAMED_VALUE || /[\n"]/.test(text)) return value;
    const pair = JSON.stringify({ [name]: value });
    const safe = this.redactor.redact(pair);
    if (safe === pair) return value;
    // The value has been searched already, so a find that needs no name is owed to JSON's punctuation.
    const nameless = JSON.stringify({ '': value });
    if (typeof value === 'string' && this.redactor.redact(nameless) !== nameless) return value;
    const left = at(parseJson(safe), name);
    return typeof left === 'string' ? left : REDACTED;
  }

  private async inPieces(text: string): Promise<string> {
    const stream = this.redactor.stream();
    let safe = '';
    for (let start = 0; start < text.length; start += PIECE) {
      safe += stream.write(text.slice(start, start + PIECE));
      await this.giveWay();
    }
    return safe + stream.end();
  }

  private async withoutCodes(text: string): Promise<string> {
    let [plain, held] = ['', ''];
    for (let start = 0; start < text.length; start += PIECE) {
      const piece = held + text.slice(start, start + PIECE);
      held = unfinishedCode(piece);
      plain += withoutCodes(piece.slice(0, piece.length - held.length));
      await this.giveWay();
    }
    return plain + held;
  }
}

function isMediaType(type: unknown): boolean {
  return typeof type === 'string' && MEDIA.test(type);
}

function isBytes(key: string | number, member: unknown, isMedia: boolean, parent: object): boolean {
  if (typeof member !== 'string') return false;
  if (key === 'stdout') return at(parent, 'isImage') === true;
  return isMedia && MEDIA_KEYS.some((name) => name === key);
}
