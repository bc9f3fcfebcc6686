// An editor must hear of each change to a file that it has open, also if another process made it. So each
// engine with an editor has a folder in the store, into which the other processes put their news.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Disposable } from '../../base/emitter';
import { namesIn } from '../../base/file-stats';
import { watchFolder } from '../../base/folder-watcher';
import { hasEnded, ownTag } from '../../base/process-tag';
import { unlessThrown } from '../../base/unless-thrown';
import { isStale } from '../authorship/write';
import type { FileState } from '../store/content';
import { makeFolder, readJson, remove, writePrivate } from '../store/private-files';
import type { Store } from '../store/store';
import type { Story } from './story';

/** The versions that a file has had since the editor last saved it, oldest first. */
export interface Rewrite {
  path: string;
  /** One that `lacksSave` is what a run wrote over text of the person's, which the file has again now. */
  versions: (Pick<FileState, 'found' | 'mtimeMs'> & { lacksSave?: boolean })[];
}

/** Without rewrites, it says only that a recording or a time aside has begun or ended. */
export interface News {
  rewrites: Rewrite[];
  /** Who made them. An `undo` may be a redo too, and a `fixer` is a commit's. */
  by?: { hookKey: string } | 'undo' | 'fixer' | 'agent';
  /** Those of the run's event, as they were spelled. */
  files?: string[];
}

export function rewritesIn(stories: Story[]): Rewrite[] {
  return stories.flatMap(({ last, writes }) => {
    const lastSave = writes.findLastIndex(({ by }) => by === 'save');
    const sinceSave = writes.slice(Math.max(0, lastSave));
    if (!sinceSave.some(({ by }) => by === 'run' || by === 'merge')) return [];
    const versions = sinceSave.map((write) => ({
      found: write.found,
      mtimeMs: write.mtimeMs,
      lacksSave: isStale(write),
    }));
    return { path: last.path, versions };
  });
}

/** Tells the editors of other processes. Where that fails, VS Code's own rules keep the person's text. */
export function tellEditors(store: Store, news: News): void {
  for (const tag of otherEditors(store)) {
    unlessThrown(() => {
      // Temporary versions would go with the recording, perhaps before the editor has read them.
      for (const { found } of news.rewrites.flatMap(({ versions }) => versions))
        store.keepLonger(found);
      const name = `${String(process.hrtime.bigint()).padStart(20, '0')}-${randomUUID()}.json`;
      writePrivate(join(store.editors, tag, name), JSON.stringify(news));
    });
  }
}

/** `read` hands over what has come, without waiting to be told of it. Throws if the store cannot be written. */
export function listenAsEditor(
  store: Store,
  heard: (news: News) => void,
): Disposable & { read(): void } {
  livingEditors(store);
  const folder = join(store.editors, ownTag());
  const read = (): void => {
    const names = namesIn(folder).filter((name) => name.endsWith('.json'));
    for (const path of names.sort().map((name) => join(folder, name))) {
      const news = unlessThrown(() => readJson(path)) as News | undefined;
      unlessThrown(() => remove(path));
      if (news) heard(news);
    }
  };
  makeFolder(folder);
  const watcher = watchFolder(folder, false, read).unref();
  watcher.on('error', () => watcher.close());
  return {
    read,
    dispose() {
      watcher.close();
      unlessThrown(() => remove(folder));
    },
  };
}

export function otherEditors(store: Store): string[] {
  return livingEditors(store).filter((tag) => Number.parseInt(tag) !== process.pid);
}

/** By the tag of each engine's process. The folders of the others are removed. */
function livingEditors({ editors }: Store): string[] {
  const all = namesIn(editors);
  const ended = all.filter(hasEnded);
  for (const tag of ended) unlessThrown(() => remove(join(editors, tag)));
  return all.filter((tag) => !ended.includes(tag));
}
