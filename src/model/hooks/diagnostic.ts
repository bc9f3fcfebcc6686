import type { Code } from '../../base/codes';

export type JsonPath = (string | number)[];

/** Something wrong in a hook file, before it is given a line. */
export interface Problem {
  path: JsonPath;
  /** Never quotes a command, a prompt or a pattern: the host cannot redact. */
  message: string;
  /** Point at the key, not at its value. */
  atKey?: boolean;
  /** Makes this a warning, which does not reject the file. */
  warning?: Code;
}

export interface Diagnostic {
  file: string;
  /** The value that it is about, unless the file does not parse. */
  path?: JsonPath;
  /** From 1. */
  line: number;
  /** From 1. */
  column: number;
  length: number;
  severity: 'error' | 'warning';
  code: Code;
  message: string;
}

export function formatDiagnostic({ file, line, column, message }: Diagnostic): string {
  return `${file}:${line}:${column}: ${message}`;
}

/** A path as people write it: `hooks[0].retry`. */
export function formatPath(path: JsonPath): string {
  const parts = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${part}`));
  return parts.join('').replace(/^\./, '') || 'The file';
}

/** A problem with a key being where it is. `reason` ends the sentence. */
export function misplaced(key: string, reason: string, parent: JsonPath = []): Problem {
  return { path: [...parent, key], atKey: true, message: `"${key}" ${reason}` };
}
