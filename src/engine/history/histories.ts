import { messageOf } from '../../base/codes';
import { workspaceStateFolder } from '../../base/state-folder';
import { unlessThrown } from '../../base/unless-thrown';
import type { RunFilter } from '../../model/runs/filter';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { RunRecord, RunSummary } from '../../model/runs/record';
import { Appended } from './appended';
import { History } from './history';
import { searchHistories } from './search';

/** The history of each folder. One that cannot be read counts as empty: storing says what is wrong. */
export class Histories {
  readonly appended = new Appended();
  private readonly byFolder = new Map<string, History>();
  private readonly failing = new Set<string>();

  constructor(private readonly stateRoot: string) {}

  /** Returns what to log for each history that has just begun to fail. */
  store(records: RunRecord[]): LogEntry[] {
    this.appended.noteOwn(records);
    return [...new Set(records.map((record) => record.workspaceFolder))].flatMap((folder) => {
      try {
        this.of(folder).append(records.filter((record) => record.workspaceFolder === folder));
        this.failing.delete(folder);
        return [];
      } catch (error) {
        if (this.failing.has(folder)) return [];
        this.failing.add(folder);
        const message = `Hooks still run, but their history is not being stored: ${messageOf(error)}. Free some space, or set XDG_STATE_HOME to a writable folder.`;
        return logEntry('error', message, { code: 'HISTORY_FAILED' });
      }
    });
  }

  since(folder: string, time: number, ids?: Pick<Set<string>, 'has'>): RunRecord[] {
    return unlessThrown(() => this.of(folder).read(time, ids).records) ?? [];
  }

  find(folder: string, id: string): RunRecord | undefined {
    const text = `"id":${JSON.stringify(id)}`;
    return unlessThrown(() => this.of(folder).latest(text).next().value);
  }

  search(folders: string[], limit: number, filter?: RunFilter): Promise<RunSummary[]> {
    const histories = folders.map((folder) => this.of(folder));
    return searchHistories(histories, limit, filter);
  }

  private of(folder: string): History {
    const history =
      this.byFolder.get(folder) ?? new History(workspaceStateFolder(this.stateRoot, folder));
    this.byFolder.set(folder, history);
    return history;
  }
}
