import { linkSync, unlinkSync, type Stats } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { unlessThrown } from '../../base/unless-thrown';
import type { AsideFiles } from './aside-files';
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
    const { aside, held } = this;
    const folder = aside.shelf.linkFolder();
    if (names.length === 0 || !(await succeeds(mkdir(folder, { recursive: true })))) return;
    const spell = speller(aside.area.root);
    const pace = pacer();
    for (const [number, name] of names.entries()) {
      await pace();
      const [inTree, earlier] = [aside.inTree(name), held.get(name)];
      const before = statOf(inTree);
      held.delete(name);
      if (!before?.isFile() || before.size > MAX_BYTES) continue;
      if (earlier?.before.ino === before.ino) {
        held.set(name, { ...earlier, before });
        continue;
      }
      const link = join(folder, String(number));
      try {
        linkSync(nativePath(inTree), link);
      } catch {
        // The disk has no hard links.
        continue;
      }
      held.set(name, { name, spelling: spell(name), link, before });
      const after = statOf(inTree);
      if (after?.ino === before.ino && after.mtimeMs === before.mtimeMs)
        linked(name, before, after);
    }
  }

  /** Far quicker than clearing their folder, which takes care of any that are left. */
  async release(): Promise<void> {
    const pace = pacer();
    for (const { link } of this.held.values()) {
      unlessThrown(() => unlinkSync(link));
      await pace();
    }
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
  }
}
