import { printable } from '../model/runs/log';

/** JSON itself lets these stand, though they can steer a terminal or reorder its text. */
const UNESCAPED_CONTROLS = /[\x7f-\x9f\p{Bidi_Control}]/gu;

export function printJson(value: unknown): void {
  const escaped = (control: string): string =>
    `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
  console.log(JSON.stringify(value, null, 2).replace(UNESCAPED_CONTROLS, escaped));
}

/** The first row is the heading. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s+/g, ' ')));
  const widths = (cells[0] ?? []).map((_heading, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  for (const row of cells) {
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
  }
}

/** Breaks text at spaces. The first line follows `lead`, and the others start below its end. */
export function wrapped(lead: string, text: string, width = widthOf(process.stdout)): string {
  const lines = [''];
  for (const word of text.split(' ')) {
    const last = lines.pop() ?? '';
    if (last === '') lines.push(word);
    else if (lead.length + last.length + word.length < width) lines.push(`${last} ${word}`);
    else lines.push(last, word);
  }
  return lead + lines.join(`\n${' '.repeat(lead.length)}`);
}

export function widthOf({ columns }: { columns?: number }): number {
  return columns !== undefined && columns >= 40 ? columns : 80;
}

/** On stderr. In a pipe each stays one line, for the sake of `grep`. */
export function printWrapped(lines: string[]): void {
  const { stderr } = process;
  for (const line of lines.map(printable)) {
    const text = line.trimStart();
    const indent = line.slice(0, line.length - text.length);
    console.error(stderr.columns > 0 ? wrapped(indent, text, widthOf(stderr)) : line);
  }
}
