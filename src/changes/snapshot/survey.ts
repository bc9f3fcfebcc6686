import { readdirSync, type Dirent } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { decodeNames, nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { KEPT } from '../store/limits';
import { ignoredAmong, touchedNames, untrackedNames, type IndexCopy } from './index-copy';

/** Programs keep these for themselves, and add and remove files there all the time. */
const SCRATCH = new Set([
  ...['.git', '.hg', '.svn', '.jj', '.gradle'],
  ...['__pycache__', '.mypy_cache', '.pytest_cache', '.ruff_cache'],
]);
const DEPENDENCIES = new Set(['node_modules', '.pnpm-store', '.venv', '.tox', '.terraform']);
/** These are left out only where git ignores them. */
const BUILD_OUTPUT = new Set([
  ...['dist', 'build', '_build', 'out', 'target', 'bin', 'obj', 'coverage', 'vendor', 'venv'],
  ...['.cache', '.next', '.nuxt', '.turbo', '.svelte-kit', '.angular', '.parcel-cache'],
  ...['.dart_tool', '.stack-work', '.vscode-test', 'Pods', 'DerivedData'],
]);
/** A file that marks its folder as one that can be made again: a cache, or an environment of Python's. */
const MARKS = new Set(['CACHEDIR.TAG', 'pyvenv.cfg']);

export const LEAVE_OUT =
  'Move that away, or put a file named CACHEDIR.TAG into a folder of which no copy need be kept.';

export const isScratch = (name: string): boolean => SCRATCH.has(name);
export const isDependencies = (name: string): boolean => DEPENDENCIES.has(name);

/** Nobody writes by hand in these, and they can be huge. */
export const isNeverKept = (name: string): boolean => isScratch(name) || isDependencies(name);

/** Only git can tell whether it is. */
export function mayBeLeftOut(folder: string): boolean {
  const name = basename(folder);
  return (
    isNeverKept(name) ||
    BUILD_OUTPUT.has(name) ||
    [...MARKS].some((mark) => statOf(join(folder, mark)))
  );
}

/** A repository as a survey uses it. `files` and `submodules` are those that git would not report. */
export interface Repository extends IndexCopy {
  files: string[];
  submodules: string[];
}

export interface SurveyPlan {
  /** Undefined for a folder whose files git cannot vouch for. The `index` can be asked before the `repository` is known. */
  repositoryAt(folder: string): { index: IndexCopy; repository: Promise<Repository> } | undefined;
  /** The folders to leave out from the start. */
  leftOut: string[];
  /** Whether a repository that git cannot read is walked like any folder, or is an error. */
  mayWalkInstead: boolean;
  signal?: AbortSignal;
}

/** Finds the files of a folder for which git's index does not vouch. */
export class Survey {
  /** Changed tracked files come first, as the person is most likely at work on those. */
  private readonly files = { tracked: [] as string[], other: [] as string[] };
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
    const { index } = found;
    const untracked = untrackedNames(index).then(async (names) => {
      const folders = names.filter(
        (name) => name.endsWith('/') && BUILD_OUTPUT.has(basename(name)),
      );
      return { names, ignored: await ignoredAmong(index, folders) };
    });
    const answers = await Promise.all([touchedNames(index), untracked, found.repository]).catch(
      (error: unknown) => {
        if (!this.plan.mayWalkInstead) throw error;
      },
    );
    if (!answers) return false;
    const [touched, { names, ignored }, repository] = answers;
    const tracksNothingHere = names.includes('./');
    if (tracksNothingHere) return false;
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
      else if (ignored.has(name)) this.leftOut.add(path);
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
    if (this.files.other.length > KEPT.files)
      throw new Error(
        `The folder has over ${KEPT.files.toLocaleString('en')} files that git does not have, some of them in ${folder}. ${LEAVE_OUT}`,
      );
    await this.pace();
  }

  private enter(folder: string): Child[] {
    const isLeftOut = this.leftOut.has(folder) || isNeverKept(basename(folder));
    const entries = isLeftOut ? [] : entriesIn(folder);
    const isMarked = entries.some(({ path }) => MARKS.has(basename(path)));
    if (isLeftOut || isMarked) this.leftOut.add(folder);
    return isMarked ? [] : entries;
  }
}

interface Child {
  path: string;
  isFolder: boolean;
}

function entriesIn(folder: string): Child[] {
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
