import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { shortHash } from '../../base/paths';
import type { Report } from './reports';
import { readList, replaceFile } from './state-file';

/** The extension host writes and parses this, so it stays small. */
const MAX_LENGTH = 1_000_000;
const KEPT_MS = 30 * 24 * 3_600_000;

/** Holds a workspace's reports for its next window. A run can make them again, so a damaged file counts as none. */
export class ReportFile {
  private readonly folder: string;
  private readonly path: string;

  constructor(stateRoot: string, workspace: string) {
    this.folder = join(stateRoot, 'problems');
    this.path = join(this.folder, `${shortHash(workspace)}.json`);
  }

  async read(): Promise<Report[]> {
    return (await readList(this.path, 'reports')).filter(isReport);
  }

  /** The newest that fit. */
  async write(reports: Report[]): Promise<void> {
    if (reports.length === 0) return rm(this.path, { force: true });
    const kept: string[] = [];
    let length = 0;
    for (const report of [...reports].reverse()) {
      const text = JSON.stringify(report);
      if ((length += text.length) > MAX_LENGTH) break;
      kept.push(text);
    }
    await replaceFile(this.path, `{"reports":[${kept.reverse().join()}]}\n`);
  }

  /** Deletes the files of workspaces in which no hook has reported for a month. */
  async sweep(): Promise<void> {
    for (const name of await readdir(this.folder).catch(() => [])) {
      const path = join(this.folder, name);
      const stats = await stat(path).catch(() => undefined);
      if (stats && Date.now() - stats.mtimeMs > KEPT_MS) await rm(path, { force: true });
    }
  }
}

function isReport(value: unknown): value is Report {
  const { hook, definition, file, problems } = (value ?? {}) as Partial<Report>;
  return (
    [hook, definition, file].every((text) => typeof text === 'string') &&
    Array.isArray(problems) &&
    problems.every(isProblem)
  );
}

function isProblem(value: unknown): boolean {
  const { line = 0, column = 0, message } = (value ?? {}) as Partial<Report['problems'][number]>;
  return line >= 1 && column >= 1 && typeof message === 'string' && message !== '';
}
