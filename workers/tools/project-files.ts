import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readText, type TextFile } from '../read-text';
import type { PromptRun } from '../step';
import type { Boundary } from './boundary';
import { replaceOnce, requireNoNewMarker } from './replace';
import { ToolError, ToolRefusal } from './tool-error';

const MAX_READ_LENGTH = 64 * 1024;
const MAX_LISTED = 500;
const MAX_MATCHES = 100;
const MAX_SEARCHED_FILES = 20_000;

/** What the file tools do. A file is redacted whole before any part of it is searched or shown. */
export class ProjectFiles {
  hasChangedFiles = false;
  /** The hash of each file as the model last saw it. */
  private readonly seen = new Map<string, string>();

  constructor(
    private readonly boundary: Boundary,
    private readonly run: PromptRun,
  ) {}

  async read(name: string, firstLine: number): Promise<string> {
    const path = await this.boundary.forReading(name);
    const { text, bytes } = await requireText(path, name);
    this.seen.set(path, hashOf(bytes));
    const rest = this.run.redactor
      .redact(text)
      .split('\n')
      .slice(firstLine - 1)
      .join('\n');
    if (rest.length <= MAX_READ_LENGTH) return rest || '[No text]';
    const end = rest.lastIndexOf('\n', MAX_READ_LENGTH);
    const part = rest.slice(0, end > 0 ? end : MAX_READ_LENGTH);
    return `${part}\n[Cut here. Go on with "offset": ${firstLine + part.split('\n').length}]`;
  }

  async list(name: string): Promise<string> {
    const names: string[] = [];
    for await (const path of this.boundary.walk(await this.boundary.forReading(name))) {
      if (names.length === MAX_LISTED)
        return `${names.join('\n')}\n[There are more. List a subfolder]`;
      names.push(this.boundary.nameOf(path));
    }
    return names.join('\n') || '[No files]';
  }

  async search(pattern: string, name: string): Promise<string> {
    const holdsPattern = (text: string): boolean =>
      text.toLowerCase().includes(pattern.toLowerCase());
    const matches: string[] = [];
    let searched = 0;
    for await (const path of this.boundary.walk(await this.boundary.forReading(name))) {
      this.run.signal.throwIfAborted();
      if (matches.length >= MAX_MATCHES || ++searched > MAX_SEARCHED_FILES) {
        return `${matches.join('\n')}\n[The search stopped early. Narrow it]`;
      }
      const file = await readText(path);
      if ('problem' in file || !holdsPattern(file.text)) continue;
      for (const [index, line] of this.run.redactor.redact(file.text).split('\n').entries()) {
        if (matches.length >= MAX_MATCHES || !holdsPattern(line)) continue;
        matches.push(`${this.boundary.nameOf(path)}:${index + 1}: ${line.trim().slice(0, 300)}`);
      }
    }
    return matches.join('\n') || '[No match]';
  }

  async create(name: string, content: string): Promise<string> {
    const path = await this.boundary.forWriting(name);
    requireNoNewMarker(content);
    const existing = await readText(path);
    const isEmpty = 'text' in existing && existing.bytes.length === 0;
    if (!isEmpty && !('problem' in existing && existing.problem === 'does not exist')) {
      throw new ToolError(`${name} exists already. Use Edit to change it.`);
    }
    await this.change(path, content, async () => {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content, { flag: isEmpty ? 'w' : 'wx' });
    });
    return `Created ${name}.`;
  }

  async edit(name: string, from: string, to: string): Promise<string> {
    const path = await this.boundary.forWriting(name);
    const { bytes, modifiedAt } = await requireText(path, name);
    const known = this.seen.get(path);
    // A file that was never read may have been in the prompt.
    if (known === undefined ? modifiedAt > this.run.startedAt : known !== hashOf(bytes)) {
      throw new ToolRefusal(`${name} has changed since it was read. Read it again.`);
    }
    const text = bytes.toString();
    if (!Buffer.from(text).equals(bytes))
      throw new ToolRefusal(`${name} is not UTF-8, so an edit would damage it.`);
    const edited = replaceOnce(text, { from, to }, this.run.redactor);
    if (edited === text) return 'The two strings are the same, so nothing changed.';
    await this.change(path, edited, () => writeFileAtomic(path, edited));
    return `Edited ${name}.`;
  }

  private async change(path: string, content: string, write: () => Promise<void>): Promise<void> {
    const { engine, signal } = this.run;
    const file = this.boundary.inFolder(path);
    await engine.call('editing', file, 'begun');
    try {
      signal.throwIfAborted();
      await write();
    } catch (error) {
      engine.tell('editing', file, 'failed');
      throw error;
    }
    engine.tell('editing', file, 'changed');
    this.seen.set(path, hashOf(content));
    this.hasChangedFiles = true;
  }
}

async function requireText(path: string, name: string): Promise<TextFile> {
  const file = await readText(path);
  if ('problem' in file) throw new ToolError(`${name} ${file.problem}.`);
  return file;
}

function hashOf(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('base64');
}
