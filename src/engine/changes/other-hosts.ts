import { setTimeout as delay } from 'node:timers/promises';
import { isInside, realPath } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { BEAT_MS, Recording } from '../../changes/recording/recording';
import { Span } from '../../changes/recording/span';
import {
  listenAsEditor,
  otherEditors,
  rewritesIn,
  tellEditors,
  type News,
} from '../../changes/recording/rewrites';
import { hasWorkAside } from '../../git/aside/shelf';
import type { Folders } from './folders';
import { kept } from './loadable';
import type { Change } from './open-documents';

export interface OtherHostPorts {
  heard(folder: string, news: News): void;
  /** The folders in which another process is recording or may have work aside, whenever they change. */
  areRecording(folders: string[]): void;
}

/** Lets an editor follow what happens in other processes, such as `agent-hooks run` and `check`. */
export class OtherHosts {
  private readonly listeners = new Map<string, ReturnType<typeof listenAsEditor>>();
  private told: string | undefined;

  constructor(
    private readonly folders: Folders,
    private readonly ports: OtherHostPorts,
  ) {}

  configure(): void {
    const { hasEditor, folders } = this.folders.config;
    if (!hasEditor) return;
    for (const [folder, listener] of this.listeners) {
      if (folders.includes(folder)) continue;
      listener.dispose();
      this.listeners.delete(folder);
    }
    for (const folder of folders.filter((each) => !this.listeners.has(each))) {
      const heard = (news: News): void => {
        this.ports.heard(folder, news);
        this.look();
      };
      unlessThrown(() =>
        this.listeners.set(folder, listenAsEditor(this.folders.storeOf(folder), heard)),
      );
    }
    this.look();
  }

  /** Hands over what they have done to this real path up to now, even if they have yet to notice it. */
  async mend(path: string): Promise<void> {
    for (const [folder] of this.folders.holding([path])) {
      // Their processes need a beat to say whether they were writing.
      if (this.recordingsIn(folder).length > 0) await delay(2 * BEAT_MS);
      for (const recording of this.recordingsIn(folder)) {
        const start = unlessThrown(() => recording.readStart());
        const span = start && new Span(recording, start);
        if (!span?.follows(path)) continue;
        // The recording may end meanwhile, and then its owner has told us.
        const stories = await span.mendNow([path]).catch(() => []);
        if (recording.isOpen)
          this.ports.heard(folder, {
            rewrites: rewritesIn(stories),
            by: { hookKey: span.start.hookKey },
          });
      }
      this.listeners.get(folder)?.read();
    }
    this.look();
  }

  /**
   * Comes before each move of unstaged work, and with what has `changed` once that is back. It returns with its
   * old file time, so VS Code would let a document that has loaded the staged text overwrite it.
   */
  tellOfAside(changed: Change[]): void {
    for (const folder of this.folders.config.folders) {
      const store = this.folders.storeOf(folder);
      if (otherEditors(store).length === 0) continue;
      const rewrites = changed
        .filter(([path]) => isInside(realPath(folder), path))
        .map(([path, { versions }]) => ({ path, versions: versions.map((it) => kept(store, it)) }));
      tellEditors(store, { rewrites });
    }
  }

  private look(): void {
    const folders = [...this.listeners.keys()].filter(
      (it) => this.recordingsIn(it).length > 0 || hasWorkAside(it),
    );
    if (folders.join('\0') !== this.told && this.listeners.size > 0)
      this.ports.areRecording(folders);
    this.told = folders.join('\0');
  }

  private recordingsIn(folder: string): Recording[] {
    if (!this.listeners.has(folder)) return [];
    return Recording.allIn(this.folders.storeOf(folder)).filter(
      (recording) => !recording.isOwn && !recording.isOrphan,
    );
  }
}
