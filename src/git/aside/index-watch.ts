import { readFile, rm } from 'node:fs/promises';
import { statOf, versionOf } from '../../base/file-stats';
import { parseJson, textAt } from '../../base/json';
import { realPath } from '../../base/paths';
import { entriesIn, type Change, type StagingArea } from '../staging-area';

const STAGES = /^(?:add|stage|rm|mv|apply|reset|restore|checkout|stash|read-tree|update-index)$/;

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
    return { GIT_TRACE2_EVENT: this.traceFile };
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
    const trace = await readFile(this.traceFile, 'utf8').catch(() => '');
    const events = trace.match(/^\{"event":"(?:def_repo|cmd_name)".*/gm)?.map(parseJson) ?? [];
    const root = realPath(this.area.root);
    const here = new Set<string | undefined>();
    for (const event of events) {
      const worktree = textAt(event, 'worktree');
      if (worktree !== undefined && realPath(worktree) === root) here.add(textAt(event, 'sid'));
    }
    return events.some(
      (it) => STAGES.test(textAt(it, 'name') ?? '') && here.has(textAt(it, 'sid')),
    );
  }
}
