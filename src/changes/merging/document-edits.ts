// Brings a change on disk into a document that has unsaved text, as edits that are as small as can be.
import { diffWordsWithSpace } from 'diff';
import { hunksOf, linesOf, mergeLines, type Hunk } from '../../base/merge-lines';
import type { DocumentEdit, DocumentEdits } from '../../model/runs/changes';
import { Likeness } from '../authorship/likeness';

const COMPARE_MS = 100;

/** A version of the file that the document may have started from. */
export interface Loaded {
  text: string;
  /** It is what a run wrote over a save, so the change since is the person's too. */
  lacksSave?: boolean;
}

/** `versions` are oldest first, and end with what is on the disk. `reloads` are as in `OpenDocument`. Undefined on a clash. */
export function documentEdits(
  document: string,
  versions: Loaded[],
  reloads: string[] = [],
): DocumentEdits | undefined {
  // The editor has one kind of line end for a whole document.
  const plain = (text: string): string => text.replace(/\r\n?/g, '\n');
  const own = plain(document);
  const texts = versions.map(({ text }) => plain(text));
  const reloaded = reloads.map((text) => texts.indexOf(plain(text))).find((place) => place >= 0);
  const at = reloaded ?? new Likeness(own).nearestOf(texts.map((text) => new Likeness(text)));
  const [base, goal] = [versions[at], versions.at(-1)];
  if (!base || !goal) return undefined;
  // A writer empties a file before it fills it.
  if (goal.text === '' && base.text !== '') return undefined;
  const merged = mergeLines(
    Buffer.from(plain(base.text)),
    Buffer.from(plain(goal.text)),
    Buffer.from(own),
    base.lacksSave ? 'keep both' : 'refuse',
  );
  const lines = linesOf(own);
  const hunks = typeof merged === 'string' ? undefined : hunksOf(lines, linesOf(merged.toString()));
  if (!hunks) return undefined;
  const [was, lineEnd] = [base, goal].map(({ text }) => /\r?\n/.exec(text)?.[0]);
  return {
    edits: hunks.flatMap((hunk) => editsIn(lines, hunk)),
    lineEnd: was && lineEnd !== was ? lineEnd : undefined,
  };
}

/** By words, so that a cursor within the lines stays by its text. */
function editsIn(lines: string[], hunk: Hunk): DocumentEdit[] {
  const [old, fresh] = [lines.slice(hunk.from, hunk.to).join(''), hunk.lines.join('')];
  const parts = diffWordsWithSpace(old, fresh, { timeout: COMPARE_MS }) ?? [
    { value: old, added: false, removed: true },
    { value: fresh, added: true, removed: false },
  ];
  const edits: DocumentEdit[] = [];
  let at: DocumentEdit['from'] = [hunk.from, 0];
  for (const { value, added, removed } of parts) {
    const to = added ? at : after(at, value);
    const [last, text] = [edits.at(-1), added ? value : ''];
    if ((added || removed) && last?.to === at) Object.assign(last, { to, text: last.text + text });
    else if (added || removed) edits.push({ from: at, to, text });
    at = to;
  }
  return edits;
}

function after([line, character]: DocumentEdit['from'], text: string): DocumentEdit['from'] {
  const pieces = text.split('\n');
  const start = pieces.length > 1 ? 0 : character;
  return [line + pieces.length - 1, start + (pieces.at(-1)?.length ?? 0)];
}
