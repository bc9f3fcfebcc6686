import { readFile, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { statOf, versionOf } from '../../base/file-stats';
import { parseJson, textAt } from '../../base/json';
import { realPath } from '../../base/paths';
import { entriesIn, type Change, type StagingArea } from '../staging-area';

const STAGES = /^(?:add|stage|rm|mv|apply|reset|restore|checkout|stash|read-tree|update-index)$/;
const TRACED = /^\{"event":"(?:def_repo|cmd_name|def_param)".*/gm;

interface TracedGit {
  /** A real path. */
  worktree?: string;
  command?: string;
  /** Its `GIT_INDEX_FILE`. */
  index?: string;
}

/** Follows what is staged while gates run. As long as nobody writes the index, that takes no git. */
export class IndexWatch {
  /** As of the last `read`. */
  changes: Change[] = [];
  private version = '';

  constructor(
    private readonly area: StagingArea,
    private readonly traceFile: string,
  ) {}

  /** Has each git that a gate starts say what it does, which tells its `git add` from the person's. */
  get env(): NodeJS.ProcessEnv {
    return { GIT_TRACE2_EVENT: this.traceFile, GIT_TRACE2_ENV_VARS: 'GIT_INDEX_FILE' };
  }

  async read(): Promise<Change[]> {
    this.version = versionOf(statOf(this.area.file));
    return (this.changes = await this.area.changes());
  }

  /** The names that are staged otherwise than at the last `read`. */
  async restaged(): Promise<string[]> {
    const version = versionOf(statOf(this.area.file));
    // An interrupted git has removed its index.
    if (version === this.version || version === '') return [];
    const [before, now] = [entriesIn(this.changes), entriesIn(await this.read())];
    const names = new Set([...before.keys(), ...now.keys()]);
    return [...names].filter((name) => before.get(name) !== now.get(name));
  }

  forgetGates(): Promise<void> {
    return rm(this.traceFile, { force: true });
  }

  /** Whether a gate has run a git that stages, in this work tree, since `forgetGates`. */
  async hasGateStaged(): Promise<boolean> {
    const root = realPath(this.area.root);
    return (await this.gitsOfGates()).some(
      ({ worktree, command = '' }) => worktree === root && STAGES.test(command),
    );
  }

  /**
   * Another work tree in which a gate has run git on this commit's index. On Windows gates inherit a
   * path to that, and from a linked worktree there is none that no other repository could follow.
   */
  async strangerInIndex(): Promise<string | undefined> {
    if (versionOf(statOf(this.area.file)) === this.version) return undefined;
    const [root, file] = [realPath(this.area.root), realPath(this.area.file)];
    return (await this.gitsOfGates()).find(
      ({ worktree = root, index }) =>
        worktree !== root && index !== undefined && realPath(resolve(worktree, index)) === file,
    )?.worktree;
  }

  private async gitsOfGates(): Promise<TracedGit[]> {
    const trace = await readFile(this.traceFile, 'utf8').catch(() => '');
    const gits = new Map<string | undefined, TracedGit>();
    for (const event of trace.match(TRACED)?.map(parseJson) ?? []) {
      const git = gits.get(textAt(event, 'sid')) ?? {};
      gits.set(textAt(event, 'sid'), git);
      const worktree = textAt(event, 'worktree');
      git.worktree ??= worktree && realPath(worktree);
      git.command = textAt(event, 'name') ?? git.command;
      if (textAt(event, 'param') === 'GIT_INDEX_FILE') git.index = textAt(event, 'value');
    }
    return [...gits.values()];
  }
}
