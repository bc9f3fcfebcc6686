import { isInside, spelledAsIn } from '../../base/paths';
import { Recording } from '../../changes/recording/recording';
import { Store } from '../../changes/store/store';
import type { EngineConfig } from '../../model/contracts/engine-config';
import { Beats } from './beats';
import type { RecordedAttempt } from './recorded-attempt';

/** The open folders' stores, and the attempts that this engine is recording in them. */
export class Folders {
  readonly attempts = new Set<RecordedAttempt>();
  readonly beats = new Beats();
  private readonly stores = new Map<string, Store>();

  constructor(private readonly currentConfig: () => EngineConfig) {}

  get config(): EngineConfig {
    return this.currentConfig();
  }

  storeOf(folder: string): Store {
    const store = this.stores.get(folder) ?? Store.of(this.config.stateRoot, folder);
    this.stores.set(folder, store);
    return store;
  }

  /** Each folder that holds any of these files, with those. git spells a path with its links resolved. */
  holding(paths: string[]): [folder: string, paths: string[]][] {
    return this.config.folders.flatMap((folder): [string, string[]][] => {
      const inside = paths.filter((path) => isInside(folder, spelledAsIn(folder, path)));
      return inside.length > 0 ? [[folder, inside]] : [];
    });
  }

  /** In any process. */
  isRecording(store: Store): boolean {
    const isOwn = [...this.attempts].some(({ span }) => span.recording.store === store);
    return isOwn || Recording.allIn(store).length > 0;
  }

  /** Those of its folder that began before this attempt, oldest first. */
  before(attempt: RecordedAttempt): RecordedAttempt[] {
    const { recording, start } = attempt.span;
    return [...this.attempts]
      .filter(
        ({ span }) =>
          span.recording.store === recording.store && span.start.startedAt < start.startedAt,
      )
      .sort((a, b) => a.span.start.startedAt - b.span.start.startedAt);
  }

  following(realPath: string): RecordedAttempt[] {
    return [...this.attempts].filter(({ span }) => span.follows(realPath));
  }
}
