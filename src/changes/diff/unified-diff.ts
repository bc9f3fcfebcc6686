import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { isExecutable, isLink, type Content } from '../../base/file-content';
import { encodeNames } from '../../base/file-names';
import { decodeLoosely } from '../../base/text';

const COMPARE_MS = 2000;

export interface FileDiff {
  /** Relative, with forward slashes. They differ for a file that was renamed. */
  names: [before: string, after: string];
  before: Content | null;
  after: Content | null;
}

/** Undefined for a binary file. A mark stays on UTF-8, so that the diff still applies. */
export function textOf(content: Content | null): string | undefined {
  if (!content) return '';
  const text = decodeLoosely(content.bytes);
  return text === undefined || content.bytes.includes(0) ? text : content.bytes.toString();
}

/** In git's format. Each side is redacted whole, since a hunk may show only a part of a secret. */
export function unifiedDiff(
  { names, before, after }: FileDiff,
  redact: (text: string) => string,
): string {
  const [from, to] = [redact(names[0]), redact(names[1])];
  const lines = [
    `diff --git ${quoted(`a/${from}`)} ${quoted(`b/${to}`)}`,
    ...modeLines(before, after),
  ];
  if (from !== to)
    lines.push('similarity index 100%', `rename from ${quoted(from)}`, `rename to ${quoted(to)}`);
  const labels = [
    before ? quoted(`a/${from}`) : '/dev/null',
    after ? quoted(`b/${to}`) : '/dev/null',
  ];
  const [old, fresh] = [textOf(before), textOf(after)];
  if (before && after?.bytes.equals(before.bytes)) return `${lines.join('\n')}\n`;
  if (old === undefined || fresh === undefined) {
    lines.push(`Binary files ${labels.join(' and ')} differ`);
  } else if (old !== '' || fresh !== '') {
    const hunks = hunksOf(redact(old), redact(fresh));
    // git marks the end of a name that has a space with a tab.
    const [minus, plus] = labels.map((label) => (label.includes(' ') ? `${label}\t` : label));
    lines.push(
      ...(hunks
        ? [`--- ${minus}`, `+++ ${plus}`, hunks]
        : ['Only a secret or the encoding differs']),
    );
  }
  return `${lines.join('\n')}\n`;
}

function hunksOf(old: string, fresh: string): string {
  if (old === fresh) return '';
  const patch = structuredPatch('', '', old, fresh, '', '', { context: 3, timeout: COMPARE_MS });
  return patch ? formatPatch(patch, OMIT_HEADERS).replace(/\n$/, '') : wholeReplacement(old, fresh);
}

/** For texts that have too little in common to be compared in time. */
function wholeReplacement(old: string, fresh: string): string {
  const [removed = [], added = []] = [old, fresh].map(
    (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [],
  );
  const marked = (sign: string, lines: string[]): string =>
    lines
      .map(
        (line) => sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`),
      )
      .join('');
  const range = ({ length }: string[]): string => `${Math.min(1, length)},${length}`;
  return `@@ -${range(removed)} +${range(added)} @@\n${marked('-', removed)}${marked('+', added)}`.slice(
    0,
    -1,
  );
}

function modeLines(before: Content | null, after: Content | null): string[] {
  const [old, fresh] = [before, after].map(
    (side) => side && (isLink(side) ? '120000' : isExecutable(side) ? '100755' : '100644'),
  );
  if (!old) return [`new file mode ${fresh}`];
  if (!fresh) return [`deleted file mode ${old}`];
  return old === fresh ? [] : [`old mode ${old}`, `new mode ${fresh}`];
}

/** As git writes a name that holds a quote, a control character or bytes that are no text. */
function quoted(name: string): string {
  const escaped = name.replace(/["\\]|[\p{Cc}\p{Cs}]/gu, (character) =>
    '"\\'.includes(character)
      ? `\\${character}`
      : Array.from(encodeNames(character), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(
          '',
        ),
  );
  return escaped === name ? name : `"${escaped}"`;
}
