import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { setBounded } from '../../base/bounded-map';
import type { Notifications } from '../../base/notifications';
import { isInside, realPath, relativePosix, spelledAsIn } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { concludeOrphans } from '../../changes/recording/recover';
import { Baseline } from './baseline';
import type { Store } from '../../changes/store/store';
import { Refs } from '../../changes/turns/refs';
import { TurnLog, type TurnLine } from '../../changes/store/turn-log';
import { locate } from '../../git/work-tree/location';
import { writtenPatterns } from '../../model/contracts/engine-config';
import type { Update } from '../../model/contracts/host-engine';
import type { Folders } from '../changes/folders';
import type { OtherWriters } from '../changes/other-writers';
import { AgentProcess } from './agent-process';
import type { AgentSettings } from './agent-settings';
import { LiveTurn } from './live-turn';
import { TurnNews } from './turn-news';

export const MAX_SESSIONS = 200;
/** The folder is no longer watched after this long without a call that may write. */
const IDLE_MS = 15 * 60_000;
/** A snapshot that would be too old this soon is renewed while the model thinks. */
const AHEAD_MS = 4 * 60_000;

export interface FolderTurnPorts {
  folders: Folders;
  writers: OtherWriters;
  notifications: Notifications;
  redact(text: string): string;
  update(update: Update): void;
  /** The person's text has won over an agent's change to this file. */
  clashed(name: string): void;
}

export interface Session {
  turn: LiveTurn;
  /** An earlier one, if a call of its subagent outlasted it. */
  stillWriting?: LiveTurn;
  /** The files of which the agent is yet to hear that its change was left out. */
  clashes: string[];
  /** What the person has been told in this session, and need not be told again. */
  told: Set<string>;
  /** The call that the person was asked about, as its files could not be kept. True once they have agreed. */
  agreed?: string | true;
  settings?: AgentSettings;
  /** Codex reports a shell line that applies a patch, then the patch as a call of its own, and the end of only that. */
  patchLine?: { id: string; caller: string | undefined };
}

/** The turns of the agents that work in one folder. */
export class FolderTurns {
  readonly sessions = new Map<string, Session>();
  /** Copying all of a home folder, or of one above it, is more than anybody expects. */
  readonly isTooWide: boolean;
  /** Resolves once what a killed engine was recording is kept, so that no later call is taken for a part of it. */
  readonly recovered: Promise<void>;
  readonly refs: Refs;
  private readonly store: Store;
  private readonly news: TurnNews;
  private kept: { baseline: Baseline; idle: NodeJS.Timeout } | undefined;

  constructor(
    readonly workspace: string,
    private readonly ports: FolderTurnPorts,
  ) {
    this.store = ports.folders.storeOf(workspace);
    this.refs = new Refs(workspace);
    const latest = (): LiveTurn[] => [...this.sessions.values()].map(({ turn }) => turn);
    this.news = new TurnNews(workspace, latest, (update) => ports.update(update));
    this.isTooWide = isInside(realPath(workspace), realPath(homedir()));
    this.recovered = concludeOrphans(this.store).catch(() => undefined);
  }

  /** Why what a command writes is not kept, if it runs in this folder. */
  whyNotSeen(cwd: string): string | undefined {
    if (this.isTooWide)
      return "Agent Hooks keeps no copy of your home folder, so it can undo only this agent's file edits here, and not its commands. Start the agent in a project's folder to get both.";
    return isInside(realPath(this.workspace), realPath(cwd))
      ? undefined
      : `This agent runs commands in other folders. Agent Hooks can undo only what they change in ${this.workspace}.`;
  }

  /** With its latest turn, which an earlier engine may have begun. */
  find(key: string): Session | undefined {
    const log = this.sessions.has(key)
      ? undefined
      : TurnLog.allIn(this.store).findLast(({ sessionKey }) => sessionKey === key);
    if (log) {
      const states = log.read().filter((line) => line.type === 'state');
      this.add(log).turn.state = states.at(-1)?.state ?? 'open';
    }
    return this.sessions.get(key);
  }

  begin(key: string, first: TurnLine): Session {
    const earlier = this.sessions.get(key)?.turn.log.startedAt ?? 0;
    const session = this.add(
      new TurnLog(this.store, randomUUID(), key, Math.max(Date.now(), earlier + 1)),
    );
    session.turn.note(first);
    setImmediate(() => unlessThrown(() => TurnLog.trim(this.store)));
    return session;
  }

  /**
   * Makes the copies ahead of the first call that may write. That call reports a failure.
   * Outside a repository every file is copied, which waits until it is needed.
   */
  prepare(): void {
    if (!this.isTooWide && locate(this.workspace))
      this.baseline()
        .keepAll(AHEAD_MS)
        .catch(() => undefined);
  }

  async windDown(): Promise<void> {
    await Promise.all([...this.sessions.values()].map(({ turn }) => turn.settled()));
    this.stopWatching();
  }

  private add(log: TurnLog): Session {
    const { workspace, ports, refs } = this;
    const { folders, writers } = ports;
    const earlier = this.sessions.get(log.sessionKey);
    const clashes = earlier?.clashes ?? [];
    const turn: LiveTurn = new LiveTurn(log, earlier?.turn.agent ?? new AgentProcess(), {
      folders,
      writers,
      workspace,
      refs,
      baseline: () => this.baseline(),
      // The others are the runners' API keys, which are never stored.
      secrets: () => ({ ...folders.config.secrets, patterns: writtenPatterns(folders.config) }),
      redact: (text) => ports.redact(text),
      mended: (stories) => writers.mended(stories, workspace, { by: 'agent' }),
      changed: () => this.news.changed(turn),
      clashed(paths) {
        const names = paths.map((path) => relativePosix(workspace, spelledAsIn(workspace, path)));
        for (const name of names) ports.clashed(name);
        clashes.push(...names);
      },
    });
    const stillWriting = [earlier?.turn, earlier?.stillWriting].find((each) => each?.isWriting);
    const session = { told: new Set<string>(), ...earlier, clashes, turn, stillWriting };
    setBounded(this.sessions, log.sessionKey, session, MAX_SESSIONS);
    return session;
  }

  private baseline(): Baseline {
    const { folders, notifications } = this.ports;
    this.kept ??= {
      baseline: new Baseline(
        this.store,
        realPath(this.workspace),
        [realPath(folders.config.stateRoot)],
        notifications,
      ),
      idle: setTimeout(() => this.stopWatching(), IDLE_MS).unref(),
    };
    this.kept.idle.refresh();
    return this.kept.baseline;
  }

  private stopWatching(): void {
    clearTimeout(this.kept?.idle);
    unlessThrown(() => this.kept?.baseline.dispose());
    this.kept = undefined;
  }
}
