import { REDACTED } from './stream';

/** A line of a key's body is base64 of one of these widths. git may also quote one after a hunk's numbers. */
const KEY_LINE =
  /^([-+ ][-+ \t]{0,200}|@@.*@@ )(?=\S{0,75}[a-z])(?=\S{0,75}[A-Z])(?:[A-Za-z\d+/=]{64}|[A-Za-z\d+/=]{70}|[A-Za-z\d+/=]{76})(?=\r?$)/gm;
/** The last one may be shorter. */
const LAST_LINE =
  /^([-+ ][-+ \t]{0,200})[A-Za-z\d+/=]{1,76}(?=\r?\n[-+ \t]{1,200}END [A-Z ]{0,20}PRIVATE KEY)/gm;

/** A patch may show a part of a private key without the first line, by which the redactor knows one. */
export function withoutKeyLines(patch: string): string {
  return patch.replace(KEY_LINE, `$1${REDACTED}`).replace(LAST_LINE, `$1${REDACTED}`);
}
