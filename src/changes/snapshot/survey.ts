import { readdirSync, type Dirent } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { decodeNames, nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { KEPT } from '../limits';
import { ignoredAmong, touchedNames, untrackedNames, type IndexCopy } from './index-copy';

/** Nobody writes by hand in these, and they can be huge. */
const NEVER = new Set([
  ...['.git', '.hg', '.svn', '.jj', 'node_modules', '.pnpm-store', '.venv', '.tox', '.gradle'],
  ...['__pycache__', '.mypy_cache', '.pytest_cache', '.ruff_cache', '.terraform'],
]);
/** These are left out only where git ignores them. */
const BUILD_OUTPUT = new Set([
  ...['dist', 'build', 'out', 'target', 'bin', 'obj', 'coverage', 'vendor', 'venv'],
  ...['.cache', '.next', '.nuxt', '.turbo'],
]);

/** A repository as a survey uses it. `files` and `submodules` are those that git would not report. */
export interface Repository extends IndexCopy {
  files: string[];
  submodules: string[];
}

export interface SurveyPlan {
  /** Undefined for a folder whose files git cannot vouch for. The rest may follow later. */
  repositoryAt(folder: string): { index: IndexCopy; whole: Promise<Repository> } | undefined;
  /** The folders to leave out from the start. */
  leftOut: string[];
  /** Whether a repository that git cannot read is walked like any folder, or is an error. */
  mayWalkInstead: boolean;
  signal?: AbortSignal;
}

/** Finds the files of a folder for which git's index does not vouch. */
export class Survey {
  /** Changed tracked files come first, and ignored ones last: those yield when room runs out. */
  readonly files = { tracked: [] as string[], other: [] as string[], ignored: [] as string[] };
  readonly repositories: Repository[] = [];
  readonly leftOut: Set<string>;
  private readonly pace: ReturnType<typeof pacer>;

  constructor(private readonly plan: SurveyPlan) {
    this.leftOut = new Set(plan.leftOut);
    this.pace = pacer(plan.signal);
  }

  async run(folder: string): Promise<string[]> {
    if (!(await this.askGit(folder))) await this.walk(folder, true);
    return Object.values(this.files).flat();
  }

  private async askGit(folder: string): Promise<boolean> {
    const found = this.plan.repositoryAt(folder);
    if (!found) return false;
    const { index, whole } = found;
    const untracked = untrackedNames(index).then(async (names) => {
      const folders = names.filter((name) => name.endsWith('/') && !NEVER.has(basename(name)));
      return { names, ignored: await ignoredAmong(index, folders) };
    });
    const answers = await Promise.all([touchedNames(index), untracked, whole]).catch(
      (error: unknown) => {
        if (!this.plan.mayWalkInstead) throw error;
      },
    );
    // The last is a folder of which git tracks nothing.
    if (!answers || answers[1].names.includes('./')) return false;
    const [touched, { names, ignored }, repository] = answers;
    this.repositories.push(repository);
    for (const name of [...touched, ...repository.files])
      this.files.tracked.push(join(folder, name));
    // git does not list a folder that stands where it has a file.
    const unlisted = [
      ...repository.submodules,
      ...touched.filter((name) => statOf(join(folder, name))?.isDirectory()),
    ];
    for (const name of [...names, ...unlisted.map((each) => `${each}/`)]) {
      const path = join(folder, name.replace(/\/$/, ''));
      if (!name.endsWith('/')) this.files.other.push(path);
      else if (ignored.has(name)) this.addIgnored(path);
      else await this.walk(path);
      await this.pace();
    }
    return true;
  }

  private async walk(folder: string, isTop = false): Promise<void> {
    const entries = isTop ? entriesIn(folder) : this.enter(folder);
    const isRepository = !isTop && entries.some(({ path }) => path.endsWith(`${sep}.git`));
    if (isRepository && (await this.askGit(folder))) return;
    for (const { path, isFolder } of entries) {
      if (isFolder) await this.walk(path);
      else if (basename(path) !== '.git') this.files.other.push(path);
    }
    if (this.files.other.length > KEPT.copiedFiles)
      throw new Error(
        `The folder has over ${KEPT.copiedFiles} files that git does not track. Have git ignore some, or open a smaller folder.`,
      );
    await this.pace();
  }

  private addIgnored(top: string): void {
    const files: string[] = [];
    const folders = BUILD_OUTPUT.has(basename(top)) ? [] : [top];
    for (const folder of folders) {
      for (const { path, isFolder } of this.enter(folder)) (isFolder ? folders : files).push(path);
      if (files.length + folders.length > KEPT.ignoredFolderFiles) folders.length = 0;
    }
    if (folders.length === 0) this.leftOut.add(top);
    else this.files.ignored.push(...files);
  }

  private enter(folder: string): Entry[] {
    if (NEVER.has(basename(folder))) this.leftOut.add(folder);
    return this.leftOut.has(folder) ? [] : entriesIn(folder);
  }
}

interface Entry {
  path: string;
  isFolder: boolean;
}

function entriesIn(folder: string): Entry[] {
  try {
    const options = { withFileTypes: true, encoding: 'buffer' } as const;
    return (readdirSync(nativePath(folder), options) as unknown as Dirent[]).map((entry) => ({
      path: join(folder, decodeNames(entry.name as unknown as Buffer)),
      isFolder: entry.isDirectory(),
    }));
  } catch {
    // It is gone, or closed to us, and so to the run as well.
    return [];
  }
}
