import type { Stats } from 'node:fs';
import { link, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { encodeNames } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import type { AsideFiles } from './aside-files';
import { forEachFile } from './for-each-file';
import { MAX_BYTES } from './join-edit';
import { succeeds } from './moves';
import { speller } from './spelling';

interface Held {
  name: string;
  spelling: string;
  link: string;
  before: Stats;
}

/**
 * Many fixers put a new file in the place of the old, and a program that has the old one open then writes
 * to nothing. So each staged file gets a hard link before a fixer runs. One that was replaced goes aside
 * by that link, and has the fix written into it when it comes back.
 */
export class HeldFiles {
  private readonly held = new Map<string, Held>();

  constructor(private readonly aside: AsideFiles) {}

  /** A new link changes a file's version. `linked` hears of each, unless it was also written meanwhile. */
  async hold(
    names: string[],
    linked: (name: string, before: Stats, after: Stats) => void,
  ): Promise<void> {
    const { aside } = this;
    const folder = aside.shelf.linkFolder();
    const spell = speller(aside.area.root);
    this.held.clear();
    if (names.length === 0 || !(await succeeds(mkdir(folder, { recursive: true })))) return;
    await forEachFile([...names.entries()], async ([number, name]) => {
      const [inTree, path] = [aside.inTree(name), join(folder, String(number))];
      const before = statOf(inTree);
      if (!before?.isFile() || before.size > MAX_BYTES) return;
      if (!(await succeeds(link(encodeNames(inTree), path)))) return;
      this.held.set(name, { name, spelling: spell(name), link: path, before });
      const after = statOf(inTree);
      if (after?.ino === before.ino && after.mtimeMs === before.mtimeMs)
        linked(name, before, after);
    });
  }

  /** Of these changed files. The folder `texts` has their staged text. */
  async setReplacedAside(names: string[], texts: string): Promise<void> {
    const { aside } = this;
    const replaced = names.flatMap((name) => {
      const [held, now] = [this.held.get(name), statOf(aside.inTree(name))];
      return held && !aside.get(name) && now?.isFile() && now.ino !== held.before.ino ? held : [];
    });
    const baseOf = (name: string): string => {
      const held = this.held.get(name);
      // The file itself has the line endings that the fixer was given, and git's copy may not.
      const isIntact = held && statOf(held.link)?.mtimeMs === held.before.mtimeMs;
      return isIntact ? held.link : join(texts, name);
    };
    const files = replaced.map(({ name, spelling }) => ({ name, spelling, isDeleted: false }));
    await aside.recordLate(files, [], baseOf);
    await aside.write(replaced, (held) => aside.shelf.take(held.name, held.link));
    this.held.clear();
  }
}
