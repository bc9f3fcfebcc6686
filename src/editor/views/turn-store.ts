import type { FSWatcher } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Emitter, type Disposable } from '../../base/emitter';
import { watchFolder } from '../../base/folder-watcher';
import { CHANGES_FOLDER, stateFolderAt, TURNS_FOLDER } from '../../base/state-folder';
import type { EngineQuestions, LoadedHooks, RunFeed } from '../../host/roles';
import type {
  TurnList,
  TurnPage,
  TurnPageRequest,
  TurnSearch,
  TurnSummary,
} from '../../model/runs/turn-pages';
import { throttled } from '../throttle';

const REFRESH_MS = 400;
export const NO_TURNS: TurnList = { turns: [], left: 0 };

interface Asked<Answer> {
  question: string;
  answer: Promise<Answer>;
}

/**
 * What the views know of turns, which is no more than they show. The engine reads the turns, and the host
 * only watches for a change, which another host may make. A folder without turns starts no engine.
 */
export class TurnStore implements Disposable {
  private readonly changes = new Emitter<void>();
  readonly onDidChange = this.changes.event;
  /** By workspace folder, for those that have turns. */
  private readonly watches = new Map<string, { identity: string; watcher?: FSWatcher }>();
  private looking: Promise<void> | undefined;
  private listed: Asked<TurnList> | undefined;
  /** By id, for the turns that were last listed and that the person has unfolded. */
  private readonly pages = new Map<string, Asked<TurnPage | undefined>>();
  private readonly refresh = throttled(REFRESH_MS, () => this.changes.fire());
  private readonly subscriptions: Disposable[];

  constructor(private readonly host: LoadedHooks & RunFeed & EngineQuestions) {
    this.subscriptions = [
      this.refresh,
      host.onDidChangeTurn(this.expire),
      host.onDidLoad(this.expire),
    ];
  }

  /** The next list comes from the engine. */
  readonly expire = (): void => {
    this.listed = undefined;
    this.refresh.request();
  };

  /** The latest turns. It never rejects: if there is no engine, the log has said why. */
  async list(limit: number, search?: TurnSearch): Promise<TurnList> {
    if (!this.listed) await this.catchUp();
    const question = JSON.stringify([limit, search]);
    if (this.listed?.question !== question)
      this.listed = { question, answer: this.fetch(limit, search) };
    return this.listed.answer;
  }

  /** Undefined if the turn is no longer kept. */
  page(turn: TurnSummary, request: TurnPageRequest): Promise<TurnPage | undefined> {
    const { id, workspaceFolder, version } = turn;
    const question = JSON.stringify([version, request]);
    const known = this.pages.get(id);
    if (known?.question === question) return known.answer;
    const answer = this.host.askConfigured('turnPage', workspaceFolder, id, request);
    this.pages.set(id, { question, answer });
    answer.catch(() => this.pages.delete(id));
    return answer;
  }

  /** Notices the folders that have got their first turn, or lost all. */
  catchUp(): Promise<void> {
    return (this.looking ??= this.renewWatches().finally(() => (this.looking = undefined)));
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
    for (const { watcher } of this.watches.values()) watcher?.close();
  }

  private async fetch(limit: number, search?: TurnSearch): Promise<TurnList> {
    const { hooks, isTrusted, isEnabled } = this.host.status();
    const folders = [...this.watches.keys()];
    if (folders.length === 0 || (hooks === 0 && !(isTrusted && isEnabled))) return NO_TURNS;
    const list = await this.host
      .askConfigured('turnList', folders, limit, search)
      .catch(() => NO_TURNS);
    const ids = new Set(list.turns.map(({ id }) => id));
    for (const id of this.pages.keys()) if (!ids.has(id)) this.pages.delete(id);
    return list;
  }

  private async renewWatches(): Promise<void> {
    const { folders, stateRoot } = this.host.config;
    for (const folder of new Set([...folders, ...this.watches.keys()])) {
      const place = folders.includes(folder)
        ? await turnsFolderOf(stateRoot, folder).catch(() => undefined)
        : undefined;
      const known = this.watches.get(folder);
      if (known?.identity === place?.identity) continue;
      known?.watcher?.close();
      this.watches.delete(folder);
      if (place) this.watches.set(folder, { ...place, watcher: this.watch(place.path) });
      this.expire();
    }
  }

  /** Where the system has no watch to spare, other hosts' turns show with this host's next. */
  private watch(path: string): FSWatcher | undefined {
    try {
      return watchFolder(path, false, this.expire).unref().on('error', this.expire);
    } catch {
      return undefined;
    }
  }
}

async function turnsFolderOf(
  stateRoot: string,
  folder: string,
): Promise<{ path: string; identity: string }> {
  const path = join(stateFolderAt(stateRoot, await realpath(folder)), CHANGES_FOLDER, TURNS_FOLDER);
  const { ino, birthtimeMs } = await stat(path);
  return { path, identity: `${ino} ${birthtimeMs}` };
}
