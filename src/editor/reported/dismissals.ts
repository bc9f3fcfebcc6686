import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { textAt } from '../../base/json';
import { isInside, shortHash } from '../../base/paths';
import { decodeText } from '../../base/text';
import type { Hook } from '../../model/hooks/hook';
import { likeness } from './likeness';
import type { Finding } from './reports';
import { readList, replaceFile } from './state-file';

const MAX_DISMISSALS = 1000;
const MAX_MESSAGE = 500;
const MAX_FILE_BYTES = 4_000_000;
/** For a model's remark: how alike it must be, on the same line and on one this near. */
const [ON_THE_LINE, NEARBY, NEARBY_LINES] = [0.4, 0.7, 2];

/** A finding that the person does not want to see again. Its line is known by its text, which may move. */
interface Dismissal {
  id: string;
  /** Its key. */
  hook: string;
  file: string;
  /** Of the line's text, which could hold a secret. */
  lineHash: string;
  message: string;
}

/** A workspace's dismissals, which outlast its windows. */
export class Dismissals {
  /** Oldest first. */
  all: Dismissal[] = [];
  private readonly path: string;

  constructor(stateRoot: string, workspace: string) {
    this.path = join(stateRoot, 'dismissed', `${shortHash(workspace)}.json`);
  }

  async load(): Promise<void> {
    this.all = (await readList(this.path, 'dismissals')).filter(isDismissal);
  }

  /** Resolves with the dismissal's id once it is stored. */
  async add(hook: string, file: string, lineText: string, said: string): Promise<string> {
    const fields = { hook, file, lineHash: hashOf(lineText), message: said.slice(0, MAX_MESSAGE) };
    const id = shortHash(JSON.stringify(fields));
    const others = this.all.filter((other) => other.id !== id);
    await this.store([...others, { id, ...fields }].slice(-MAX_DISMISSALS));
    return id;
  }

  remove(ids: Set<string>): Promise<void> {
    return this.store(this.all.filter(({ id }) => !ids.has(id)));
  }

  /** Of files or folders, from the old path to the new. */
  async rename(moves: Map<string, string>): Promise<void> {
    const renamed = this.all.map((dismissal) => {
      const [from, to] = [...moves].find(([old]) => isInside(old, dismissal.file)) ?? [];
      return from ? { ...dismissal, file: `${to}${dismissal.file.slice(from.length)}` } : dismissal;
    });
    if (renamed.some((dismissal, at) => dismissal !== this.all[at])) await this.store(renamed);
  }

  /** Marks the findings that have been dismissed before. Only a file with such a dismissal is read. */
  async mark(hook: Hook, findings: (Finding & { file: string })[]): Promise<void> {
    const own = this.all.filter((dismissal) => dismissal.hook === hook.key);
    // A tool says the same thing in the same words, and two of its messages may differ in one name.
    const isModel = hook.steps.some(({ type }) => type === 'prompt');
    for (const file of new Set(own.map((dismissal) => dismissal.file))) {
      const here = findings.filter((finding) => finding.file === file);
      const lines = here.length > 0 ? await linesOf(file) : [];
      const dismissed = own.filter((dismissal) => dismissal.file === file);
      for (const finding of here)
        finding.dismissal = dismissed.find(covering(finding, lines, isModel))?.id;
    }
  }

  private async store(all: Dismissal[]): Promise<void> {
    await replaceFile(this.path, `${JSON.stringify({ dismissals: all })}\n`);
    this.all = all;
  }
}

function covering(
  { line, message }: Finding,
  lines: string[],
  isModel: boolean,
): (dismissal: Dismissal) => boolean {
  const said = message.slice(0, MAX_MESSAGE);
  const own = hashOf(lines[line - 1] ?? '');
  if (!isModel) return (dismissal) => dismissal.lineHash === own && dismissal.message === said;
  const near = lines.slice(Math.max(0, line - 1 - NEARBY_LINES), line + NEARBY_LINES).map(hashOf);
  return ({ lineHash, message: dismissed }) =>
    (lineHash === own || near.includes(lineHash)) &&
    likeness(dismissed, said) >= (lineHash === own ? ON_THE_LINE : NEARBY);
}

/** A formatter may change the spaces. */
function hashOf(lineText: string): string {
  return shortHash(lineText.replace(/\s+/g, ''));
}

/** Of the saved file. None if it is very large, or cannot be read. */
export async function linesOf(file: string): Promise<string[]> {
  try {
    if ((await stat(file)).size > MAX_FILE_BYTES) return [];
    const bytes = await readFile(file);
    return (decodeText(bytes).text ?? bytes.toString()).split('\n');
  } catch {
    return [];
  }
}

function isDismissal(value: unknown): value is Dismissal {
  const keys = ['id', 'hook', 'file', 'lineHash', 'message'];
  return keys.every((key) => textAt(value, key) !== undefined);
}
