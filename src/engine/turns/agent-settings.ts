// `git clean -x` removes the settings file that connects an agent. Claude Code then stops calling us in the
// middle of its turn, and the others do in their next session.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readContent, type Content } from '../../base/file-content';
import { statOf } from '../../base/file-stats';
import { oneAtATime } from '../../base/one-at-a-time';
import { realPath } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { noteOnTimeline } from '../../changes/store/observe';
import type { Report } from '../../changes/store/timeline';
import { changesBetween, isStash, type Refs, type RefValues } from '../../changes/turns/refs';
import { isKeptOutOfGit } from '../../connect/install/keep-out-of-git';
import { DIALECTS, type DialectName } from '../../model/agents';
import type { LiveTurn } from './live-turn';

const LOOK_EVERY_MS = 200;

/** Keeps one session's agent connected through its own calls, and says so where that cannot be done. */
export class AgentSettings {
  /** The file that `install` wrote, as it was before the calls that are under way. */
  private before:
    { content: Content; turn: LiveTurn; refs: Promise<RefValues | undefined> } | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The names of the agent's settings files that the folder had at its last event. */
  private present: string[] = [];
  private wasPutBack = false;
  private readonly queued = oneAtATime();
  private readonly path: string;

  constructor(
    private readonly agent: DialectName,
    private readonly folder: string,
    private readonly refs: Refs,
  ) {
    this.path = join(folder, DIALECTS[agent].settings.file);
  }

  /** For a call that may remove any file. It keeps looking until the call ends, which may take long. */
  keepDuring(turn: LiveTurn): void {
    const stats = statOf(this.path);
    const content = stats?.isFile() && unlessThrown(() => readContent(this.path, stats));
    if (!content) return;
    this.before = { content, turn, refs: this.refs.now() };
    clearInterval(this.timer);
    let wasMissing = false;
    this.timer = setInterval(() => {
      if (!turn.isWriting) {
        this.stop();
        return;
      }
      // Not at the first look, as its folder may be about to go too.
      if (wasMissing) void this.putBack();
      wasMissing = !existsSync(this.path);
    }, LOOK_EVERY_MS).unref();
  }

  /** Never rejects. */
  putBack(): Promise<void> {
    const { before, path, folder } = this;
    if (!before || existsSync(path)) return Promise.resolve();
    return this.queued(async () => {
      // A stash could not be popped onto the file. And after an uninstall, it is meant to be gone.
      const isStashed = changesBetween(await before.refs, await this.refs.now()).some(isStash);
      if (isStashed || !(await isKeptOutOfGit(path, folder))) {
        this.stop();
        return;
      }
      const { content, turn } = before;
      // As a write of the turn, it cancels the removal out.
      const report = (stage: Report['stage']): void =>
        noteOnTimeline(turn.log.store, [realPath(path)], { writer: { run: turn.log.id }, stage });
      if (existsSync(path)) return;
      mkdirSync(dirname(path), { recursive: true });
      report('begun');
      try {
        writeFileSync(path, content.bytes, { flag: 'wx', mode: content.mode });
      } finally {
        report('changed');
      }
      this.wasPutBack = true;
    }).catch(() => undefined);
  }

  /** What the person is yet to be told. */
  takeNote(): string | undefined {
    const { agent, folder, wasPutBack } = this;
    const { file, sharedFile = file } = DIALECTS[agent].settings;
    const isThere = (name: string): boolean => existsSync(join(folder, name));
    const lost = this.present.find((name) => !isThere(name));
    this.present = [file, sharedFile].filter(isThere);
    this.wasPutBack = false;
    if (lost !== undefined)
      return `${lost} is gone. If it connected this agent, its calls are no longer kept or guarded. Run "agent-hooks install ${agent}".`;
    return wasPutBack
      ? `A call removed ${file}, which connects this agent, so Agent Hooks put it back. To disconnect, run "agent-hooks uninstall ${agent}".`
      : undefined;
  }

  stop(): void {
    clearInterval(this.timer);
    this.before = undefined;
  }
}
