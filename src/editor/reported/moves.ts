// Where an edit takes a place in a text. The editor says what each edit replaced, so nothing is compared.

/** Both count from 0. */
interface Point {
  line: number;
  character: number;
}

export interface Place extends Point {
  /** Its line was deleted. */
  isGone?: boolean;
}

/** As the editor reports it. */
export interface TextChange {
  range: { start: Point; end: Point };
  text: string;
}

/** A change without its text. */
export interface Move {
  start: Point;
  end: Point;
  /** Where the new text ends. */
  newEnd: Point;
  isDeletion: boolean;
}

export function moveOf({ range: { start, end }, text }: TextChange): Move {
  const lines = text.split('\n');
  const before = lines.length === 1 ? start.character : 0;
  const character = before + (lines.at(-1)?.length ?? 0);
  const newEnd = { line: start.line + lines.length - 1, character };
  return { start, end, newEnd, isDeletion: !/\S/.test(text) };
}

export function moved(place: Place, move: Move): Place {
  const { start, end, newEnd, isDeletion } = move;
  if (isBefore(place, start)) return place;
  if (!isBefore(place, end)) {
    const shift = place.line === end.line ? newEnd.character - end.character : 0;
    const line = place.line + newEnd.line - end.line;
    return { ...place, line, character: place.character + shift };
  }
  if (start.line === end.line) return { ...place, ...pointOf(start) };
  const isFromLineStart = start.line < place.line || start.character === 0;
  if (isDeletion) return { ...pointOf(start), isGone: isFromLineStart || place.isGone };
  const lastLine = Math.max(start.line, newEnd.line - (newEnd.character === 0 ? 1 : 0));
  return { ...place, line: Math.min(place.line, lastLine) };
}

/** Whether the place was among several lines that were replaced at once, so that `moved` can only guess. */
export function isSweptUp(place: Point, { start, end }: Move): boolean {
  return start.line < end.line && !isBefore(place, start) && isBefore(place, end);
}

function isBefore(a: Point, b: Point): boolean {
  return a.line < b.line || (a.line === b.line && a.character < b.character);
}

/** The editor's positions have getters, which a spread would miss. */
function pointOf({ line, character }: Point): Point {
  return { line, character };
}
