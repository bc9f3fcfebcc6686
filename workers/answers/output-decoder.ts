import type { TextDecoder } from 'node:util';
import { decoderFor } from '../../src/base/text';
import { unfinishedCode, withoutCodes } from '../../src/redaction/terminal-codes';

/** Turns a program's bytes into text without terminal codes. A log may hold any bytes, so it never throws. */
export class OutputDecoder {
  /** Whether some bytes were invalid, and U+FFFD took their place. */
  hasReplaced = false;
  /** Set once two bytes have come, which is enough to show a byte-order mark. */
  private decoders: { loose: TextDecoder; strict: TextDecoder } | undefined;
  private start = Buffer.alloc(0);
  private code = '';

  get isUtf16(): boolean {
    return this.decoders?.loose.encoding.startsWith('utf-16') ?? false;
  }

  write(chunk: string | Uint8Array): string {
    const text = this.code + (typeof chunk === 'string' ? chunk : this.textOf(chunk));
    this.code = unfinishedCode(text);
    // Each of several programs may start its output with a mark.
    return withoutCodes(text.slice(0, text.length - this.code.length)).replaceAll('\uFEFF', '');
  }

  end(): string {
    return this.code + (this.decoders ? '' : this.start.toString());
  }

  private textOf(chunk: Uint8Array): string {
    const bytes = this.decoders ? chunk : (this.start = Buffer.concat([this.start, chunk]));
    if (this.start.length < 2) return '';
    this.decoders ??= { loose: decoderFor(bytes), strict: decoderFor(bytes, { fatal: true }) };
    try {
      if (!this.hasReplaced) this.decoders.strict.decode(bytes, { stream: true });
    } catch {
      this.hasReplaced = true;
    }
    return this.decoders.loose.decode(bytes, { stream: true });
  }
}
