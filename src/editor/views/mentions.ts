// Reads `file:line` in any text. The extension and the run's page both use this.
import { lineAndColumn, POSITION } from '../../base/file-position';

const POSITIONS = new RegExp(POSITION, 'g');
/** What may come just before a name. A name may hold these too. */
const BOUNDARY = /[\s"'`([{<*=,;:|>]/;
const MAX_NAME = 260;
const MAX_READINGS = 6;

interface Mention {
  /** What the file's name could be, shortest first. Each ends at `nameEnd`. */
  names: string[];
  nameEnd: number;
  end: number;
  line: number;
  column: number;
}

export interface FileLink {
  name: string;
  line: number;
  column: number;
}

export function* mentionsIn(text: string): Generator<Mention> {
  let from = 0;
  for (const { 0: whole, index: nameEnd } of text.matchAll(POSITIONS)) {
    const names = namesEnding(text.slice(Math.max(from, nameEnd - MAX_NAME), nameEnd));
    from = nameEnd + whole.length;
    if (names.length > 0) yield { names, nameEnd, end: from, ...lineAndColumn(whole) };
  }
}

/** The whole text, in plain pieces and in those that name a line of one of these files. */
export function withLinks(
  text: string,
  files: ReadonlySet<string>,
): { text: string; link?: FileLink }[] {
  const pieces = [];
  let from = 0;
  for (const { names, nameEnd, end, line, column } of files.size > 0 ? mentionsIn(text) : []) {
    const name = names.findLast((each) => files.has(each));
    if (name === undefined) continue;
    const start = nameEnd - name.length;
    pieces.push({ text: text.slice(from, start) });
    pieces.push({ text: text.slice(start, end), link: { name, line, column } });
    from = end;
  }
  return [...pieces, { text: text.slice(from) }];
}

function namesEnding(before: string): string[] {
  const names: string[] = [];
  for (let at = before.length - 1; at >= 0 && names.length < MAX_READINGS; at--) {
    if (before.charAt(at) === '\n') break;
    const isStart = at === 0 || BOUNDARY.test(before.charAt(at - 1));
    if (isStart && /\S/.test(before.charAt(at))) names.push(before.slice(at));
  }
  // A time of day looks like a place.
  return /\p{L}\S*$/u.test(names[0]?.replace(/^[\d-]+T/, '') ?? '') ? names : [];
}
