// A judge's answers, so that the same content is not judged twice. They are files, since each commit may
// have a process of its own. Where they cannot be stored, the model is simply asked again.
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { namesIn, statOf, statOfTarget, textOfFile } from '../../src/base/file-stats';
import { unlessThrown } from '../../src/base/unless-thrown';

/** docs/judges.md states them. */
const KEPT = { ms: 7 * 86_400_000, answers: 500 };
const MAX_NAMED = { files: 20, bytes: 1024 * 1024, searched: 20_000 };

export class JudgedBefore {
  private readonly path: string;

  /** `question` is all that the answer depends on. */
  constructor(
    private readonly folder: string,
    question: unknown[],
  ) {
    this.path = join(folder, createHash('sha256').update(JSON.stringify(question)).digest('hex'));
  }

  read(): string | undefined {
    const age = Date.now() - (statOf(this.path)?.mtimeMs ?? 0);
    return age < KEPT.ms ? textOfFile(this.path) : undefined;
  }

  /** The answer is redacted already. */
  keep(answer: string): void {
    unlessThrown(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileAtomic.sync(this.path, answer, { mode: 0o600, fsync: false });
      const newestFirst = namesIn(this.folder)
        .map((name) => join(this.folder, name))
        .map((path) => ({ path, age: Date.now() - (statOf(path)?.mtimeMs ?? 0) }))
        .sort((a, b) => a.age - b.age);
      for (const [place, { path, age }] of newestFirst.entries())
        if (place >= KEPT.answers || age >= KEPT.ms) rmSync(path, { force: true });
    });
  }
}

/** The files that these words name, such as a page of rules. The judge will read those. */
export function filesNamedIn(words: string, folder: string): string[] {
  const names = new Set(
    words
      .slice(0, MAX_NAMED.searched)
      .replaceAll('\\n', ' ')
      .match(/[\p{L}\p{N}_./-]*[\p{L}\p{N}]/gu),
  );
  return [...names]
    .map((name) => resolve(folder, name))
    .filter((path) => {
      const stats = unlessThrown(() => statOfTarget(path));
      return stats?.isFile() && stats.size <= MAX_NAMED.bytes;
    })
    .slice(0, MAX_NAMED.files);
}
