import { isSweptUp, moved, moveOf, type Move, type Place, type TextChange } from './moves';

const MAX_MOVES = 10_000;
const MAX_SAVES = 500;
/** How many lines away a line that was cut or rewritten is looked for. */
const MAX_DISTANCE = 300;

/** What is needed of an editor's document. */
interface Lines {
  readonly lineCount: number;
  lineAt(line: number): { text: string };
}

/** A place in the saved file. Both numbers count from 1. */
export interface Spot {
  line: number;
  column: number;
  /** Its line was deleted. */
  isGone?: boolean;
}

/** The edits from one save to the next. */
interface Stretch {
  since: number;
  moves: Move[];
}

/** Knows where the places of a file are in its open document, as that is edited. */
export class FollowedText {
  /** Oldest first. */
  private earlier: Stretch[] = [];
  private unsaved: Stretch = { since: 0, moves: [] };
  private moveCount = 0;
  /** `text` is that of the line, trimmed, by which it is found again. */
  private readonly followed = new WeakMap<Spot, { place: Place; text: string }>();

  constructor(private readonly lines: Lines) {}

  /** Where a spot of the file as it was at that time has got to in the file as it is saved now. */
  asSaved(spot: Spot, time: number): Spot {
    const stretches = [...this.earlier, this.unsaved];
    const first = stretches.findLastIndex(({ since }) => since <= time);
    const since = this.earlier.slice(Math.max(0, first));
    return spotOf(since.reduce((place, { moves }) => moves.reduce(moved, place), placeOf(spot)));
  }

  /** Where the spot is in the document. From now on it is followed. */
  asShown(spot: Spot): Spot {
    let known = this.followed.get(spot);
    if (!known) {
      const place = this.unsaved.moves.reduce(moved, placeOf(spot));
      const text = place.isGone ? '' : this.textAt(place.line);
      // A place in the indentation would stay behind when the line is broken before its first word.
      const character = Math.max(place.character, text.search(/\S/));
      known = { place: { ...place, character }, text: text.trim() };
      this.followed.set(spot, known);
    }
    return spotOf(known.place);
  }

  /** Returns whether any of the spots is on another line now, or has gone or come back. */
  changed(changes: readonly TextChange[], spots: Spot[]): boolean {
    const moves = changes.map(moveOf);
    this.remember(moves);
    let inserted: Set<string> | undefined;
    let hasMoved = false;
    for (const known of spots.flatMap((spot) => this.followed.get(spot) ?? [])) {
      let { place } = known;
      let isLost = place.isGone === true;
      for (const move of moves) {
        isLost ||= isSweptUp(place, move);
        place = moved(place, move);
      }
      if (isLost && known.text !== '') {
        inserted ??= new Set(changes.flatMap(({ text }) => text.split('\n').map(trim)));
        if (inserted.has(known.text)) place = this.find(known.text, place.line) ?? place;
      }
      hasMoved ||= place.line !== known.place.line || !place.isGone !== !known.place.isGone;
      known.place = place;
    }
    return hasMoved;
  }

  /** The file now holds the document's text, so the spots are changed to where they are shown. */
  saved(spots: Spot[], time: number): void {
    this.settle(spots);
    for (const known of spots.flatMap((spot) => this.followed.get(spot) ?? []))
      if (!known.place.isGone) known.text = this.textAt(known.place.line).trim();
    this.earlier.push(this.unsaved);
    this.unsaved = { since: time, moves: [] };
    if (this.earlier.length > MAX_SAVES) this.forgetOldest();
  }

  /**
   * The document has taken on the file's text. The `outdated` spots were of an earlier text, and are
   * changed as for a save. The `current` ones were of this text all along.
   */
  reloaded(outdated: Spot[], current: Spot[]): void {
    this.settle(outdated);
    for (const spot of current) this.followed.delete(spot);
    this.forgetAll();
  }

  /** Whether the spot's line still reads as it did. */
  isIntact(spot: Spot): boolean {
    const known = this.followed.get(spot);
    return known !== undefined && known.text === this.textAt(known.place.line).trim();
  }

  private settle(spots: Spot[]): void {
    for (const spot of spots) Object.assign(spot, this.asShown(spot));
  }

  private remember(moves: Move[]): void {
    for (const move of moves) this.unsaved.moves.push(move);
    this.moveCount += moves.length;
    while (this.moveCount > MAX_MOVES && this.earlier.length > 0) this.forgetOldest();
    if (this.moveCount > MAX_MOVES) this.forgetAll();
  }

  private forgetOldest(): void {
    this.moveCount -= this.earlier.shift()?.moves.length ?? 0;
  }

  private forgetAll(): void {
    [this.earlier, this.unsaved, this.moveCount] = [[], { since: 0, moves: [] }, 0];
  }

  /** The nearest line with this text. */
  private find(text: string, near: number): Place | undefined {
    for (let distance = 0; distance <= MAX_DISTANCE; distance++) {
      for (const line of [near + distance, near - distance]) {
        const there = this.textAt(line);
        if (there.trim() === text) return { line, character: there.search(/\S/) };
      }
    }
    return undefined;
  }

  private textAt(line: number): string {
    return line >= 0 && line < this.lines.lineCount ? this.lines.lineAt(line).text : '';
  }
}

function placeOf({ line, column, isGone }: Spot): Place {
  return { line: line - 1, character: column - 1, isGone };
}

function spotOf({ line, character, isGone }: Place): Spot {
  return { line: line + 1, column: character + 1, isGone };
}

function trim(text: string): string {
  return text.trim();
}
