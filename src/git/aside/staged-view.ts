import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isExecutable } from '../../base/file-content';
import { CLOCK_LAG_MS, statOf, versionOf } from '../../base/file-stats';
import { isLayoutOnly } from '../../base/layout';
import { pacer } from '../../base/pace';
import { realPath, relativePosix } from '../../base/paths';
import { entriesIn, type Change, type StagingArea } from '../staging-area';
import type { AsideFiles } from './aside-files';
import { HeldFiles } from './held-files';
import { IndexWatch } from './index-watch';
import { mergeableAt, startsWith } from './join-edit';
import { copy, fingerprintOf, remove, succeeds, takeOut } from './moves';
import { noteOn } from './notes';
import { planAside, swapIn } from './set-aside';
import type { Shelf } from './shelf';
import { compareRuns } from './whose-change';

/** Which files are not to go aside. */
export interface Staying {
  /** It stays in any case. */
  isHookFile: (name: string) => boolean;
  /** Of these files, which are no part of the commit, those that stay. */
  usedByGuards: (names: string[]) => string[];
}

/** A working tree while it shows the staged text alone, and the fixes that are staged in that time. */
export class StagedView {
  readonly index: IndexWatch;
  /** The files that cannot go aside, and whose unstaged changes the gates therefore see. */
  readonly exposed = new Set<string>();
  private readonly area: StagingArea;
  private readonly shelf: Shelf;
  private readonly held: HeldFiles;
  private hasFixes = false;
  /** For each staged file, its version on the disk when it last held the staged text. */
  private readonly shown = new Map<string, string | undefined>();
  /** For each file that `changed` has found, the version that was then looked into. A later one may be a save. */
  private readonly found = new Map<string, string>();
  private overlooked: Set<string> | undefined;
  /** For each file that changed in the last run of this gate, where that version is now. */
  private readonly lastRun = new Map<string, string>();
  /** A folder with the staged text of the files that `changed` last found. */
  private texts = '';
  private copied: { of: Change[]; names: Set<string> } | undefined;

  constructor(
    private readonly aside: AsideFiles,
    private readonly staying: Staying,
  ) {
    [this.area, this.shelf] = [aside.area, aside.shelf];
    this.held = new HeldFiles(aside);
    this.index = new IndexWatch(this.area, join(this.shelf.scratch, 'git-trace'));
  }

  get stagedNames(): string[] {
    return [...this.shown.keys()];
  }

  /** For a file that the editor has saved. Returns its name. */
  noteSave(path: string): string {
    const name = relativePosix(realPath(this.area.root), realPath(path));
    this.aside.typed.add(name);
    return name;
  }

  /** Sets unstaged work aside. The caller puts it back, even if this rejects. */
  async open(): Promise<void> {
    const { area, shelf, aside, staying } = this;
    await succeeds(mkdir(shelf.scratch, { mode: 0o700 }));
    const askedAt = Date.now() - CLOCK_LAG_MS;
    const changes = await this.index.read();
    const recent: string[] = [];
    for (const { name, isUnstaged } of changes.filter(({ isStaged }) => isStaged)) {
      const stats = statOf(aside.inTree(name));
      this.shown.set(name, versionOf(stats));
      const changedAt = stats?.ctimeMs ?? 0;
      if (!isUnstaged && changedAt >= askedAt && changedAt <= Date.now()) recent.push(name);
    }
    // git may have looked at these just before they were saved.
    const savedSince = new Set(await this.withoutOverlooked(recent));
    const unstaged = changes.filter(({ isUnstaged }) => isUnstaged);
    const ofGuards = new Set(
      staying.usedByGuards(unstaged.flatMap(({ name, isStaged }) => (isStaged ? [] : name))),
    );
    for (const { name, isStaged } of unstaged)
      if (staying.isHookFile(name) ? isStaged : ofGuards.has(name)) this.exposed.add(name);
    const movable = changes
      .filter(({ name, isUnstaged }) => isUnstaged || savedSince.has(name))
      .filter(({ name }) => !staying.isHookFile(name) && !ofGuards.has(name));
    const { files, folders } = await planAside(area.root, movable);
    if (files.length === 0) return;
    for (const file of files) if (savedSince.has(file.name)) file.isLate = true;
    await shelf.create();
    const [planned, inIndex] = [
      new Set(files.map(({ name }) => name)),
      movable.filter((it) => it.entry),
    ];
    await area.copyTo(
      shelf.staged,
      inIndex.flatMap(({ name }) => (planned.has(name) ? name : [])),
    );
    await aside.record(files, folders);
    await aside.write(files, ({ name, isDeleted }) =>
      this.show(name, shelf.staged, async () => {
        if (!isDeleted) await shelf.take(name, aside.inTree(name));
      }),
    );
  }

  beforeFixer(): Promise<void> {
    const { aside, staying, shown, found } = this;
    const names = this.stagedNames.filter((name) => !aside.get(name) && !staying.isHookFile(name));
    return this.held.hold(names, (name, before, after) => {
      for (const versions of [shown, found])
        if (versions.get(name) === versionOf(before)) versions.set(name, versionOf(after));
    });
  }

  afterGates(): Promise<void> {
    return this.held.release();
  }

  /** The staged files that were written since they last held the staged text. If there is none, it takes no git. */
  async changed(): Promise<string[]> {
    const isWritten = (name: string): boolean =>
      !this.exposed.has(name) && this.versionNow(name) !== this.shown.get(name);
    const names = await this.withoutOverlooked(this.stagedNames.filter(isWritten));
    // Each read of the index gives a new list, after which the copies may be out of date.
    if (this.copied?.of !== this.index.changes) {
      this.texts = this.shelf.scratchFolder();
      this.copied = { of: this.index.changes, names: new Set() };
    }
    const copied = this.copied.names;
    await this.area.copyTo(
      this.texts,
      names.filter((name) => !copied.has(name)),
    );
    for (const name of names) copied.add(name);
    await this.held.setReplacedAside(names, this.texts);
    for (const name of names) this.found.set(name, this.versionNow(name));
    return names;
  }

  /** By name, a fingerprint of each tracked file that differs from the index, in the commit or not. */
  async unstaged(): Promise<Map<string, string | undefined>> {
    const prints = new Map<string, string | undefined>();
    for (const { name, isUnstaged } of await this.area.changes())
      if (isUnstaged && !this.aside.typed.has(name))
        prints.set(name, await fingerprintOf(this.aside.inTree(name)));
    return prints;
  }

  /** Of the files that have changed, those that were not merely written anew. */
  async differing(names: string[]): Promise<string[]> {
    const differing: string[] = [];
    for (const name of names) {
      const staged = await fingerprintOf(join(this.texts, name));
      if (staged !== (await fingerprintOf(this.aside.inTree(name)))) differing.push(name);
    }
    return differing;
  }

  /** Of the versions that `changed` has found. A file that was saved over since has none. */
  async fingerprints(names: string[]): Promise<Map<string, string | undefined>> {
    const prints = new Map<string, string | undefined>();
    for (const name of names) {
      const print = await fingerprintOf(this.aside.inTree(name));
      prints.set(name, this.isSavedSince(name) ? undefined : print);
    }
    return prints;
  }

  /** Whether what a fixer has written to this file can be staged without a second run. */
  isPlainFix(name: string): boolean {
    const staged = mergeableAt(join(this.texts, name));
    const now = mergeableAt(this.aside.inTree(name));
    if (!staged || !now || isExecutable(staged) !== isExecutable(now)) return false;
    // A hook file never goes aside, so no second run can be given its staged text.
    return this.staying.isHookFile(name)
      ? isLayoutOnly(staged.bytes, now.bytes)
      : staged.bytes.equals(now.bytes);
  }

  /**
   * Of the files that have changed, those that the gate's last run changed in the same way. Whatever
   * else was found after that run was the person's, and will be merged with their work.
   */
  async repeated(names: string[]): Promise<{ repeated: Set<string>; isAsBefore: boolean }> {
    const { aside, shelf } = this;
    const [changed, repeated] = [new Set(names), new Set<string>()];
    const saves = shelf.saveFolder();
    const pace = pacer();
    for (const [name, earlier] of this.lastRun) {
      await pace();
      const inTree = aside.inTree(name);
      const staged = join(this.texts, name);
      const kind = changed.has(name)
        ? await compareRuns([staged, earlier, inTree], () => this.area.evensLineEnds(name))
        : 'different';
      if (kind !== 'different') repeated.add(name);
      // One version is to be both staged and in the working file, and that may hold the first already.
      if (kind === 'alike') await aside.write([{ name }], () => this.replaceFound(name, earlier));
      if (earlier === shelf.ownFile(name)) continue;
      if (kind === 'same' || kind === 'alike') await remove(earlier);
      else await takeOut(earlier, join(saves, name));
    }
    const isAsBefore = repeated.size === this.lastRun.size;
    this.lastRun.clear();
    return { repeated, isAsBefore };
  }

  /**
   * Takes what these changed files hold out of the tree, and shows their staged text again. Unless it
   * `isEdit`, whose it is stays open until `repeated` has seen another run.
   */
  async showAgain(names: string[], { isEdit }: { isEdit: boolean }): Promise<void> {
    const { aside, shelf, staying, texts } = this;
    for (const name of names.filter(staying.isHookFile)) this.exposed.add(name);
    const movable = names.flatMap((name) =>
      this.exposed.has(name) ? [] : { name, isStaged: true },
    );
    const { files, folders } = await planAside(this.area.root, movable);
    const fresh = new Set(files.filter(({ name }) => !aside.get(name)));
    await aside.recordLate([...fresh], folders, (name) => join(texts, name));
    const folder = isEdit ? shelf.saveFolder() : shelf.changedFolder();
    await aside.write(files, async (file) => {
      const { name } = file;
      const [inTree, isFresh] = [aside.inTree(name), fresh.has(file)];
      await this.show(name, texts, () =>
        isFresh ? shelf.take(name, inTree) : takeOut(inTree, join(folder, name)),
      );
      if (!isEdit) this.lastRun.set(name, isFresh ? shelf.ownFile(name) : join(folder, name));
    });
  }

  /** Notes that a fixer made what these files hold, so that it is not kept as a version of the person's. */
  async noteFixes(names: string[]): Promise<void> {
    const { aside } = this;
    const files = names.flatMap((name) => aside.get(name) ?? []);
    for (const name of names) this.shown.set(name, this.found.get(name));
    for (const file of files) {
      const fix = await fingerprintOf(aside.inTree(file.name));
      if (!this.isSavedSince(file.name)) file.fix = fix;
    }
    await aside.record(files);
    for (const { name } of files.filter(({ isLate }) => isLate)) await this.rebase(name);
  }

  async stageFixes(names: string[]): Promise<void> {
    if (names.length === 0) return;
    const before = entriesIn(this.index.changes);
    await this.noteFixes(names);
    await this.area.stage(names);
    // git reads the working files, which may have been saved since they were looked into.
    const saved = names.filter((name) => this.isSavedSince(name));
    await this.area.reset(saved.map((name) => ({ name, entry: before.get(name) ?? '' })));
    const now = entriesIn(await this.index.read());
    this.hasFixes ||= names.some((name) => before.get(name) !== now.get(name));
    const partlyStaged = names.filter((name) => this.isPartlyStaged(name));
    const files = partlyStaged.flatMap((name) => this.aside.get(name) ?? []);
    for (const file of files)
      file.restaged = {
        from: file.restaged?.from ?? before.get(file.name),
        to: now.get(file.name),
      };
    await this.aside.record(files);
    // A file that a fixer has removed, or has made as it is in HEAD, is no longer one to judge.
    for (const name of names) if (!now.get(name)) this.shown.delete(name);
    const [clash] = noteOn(saved, (list) => `${list} changed at that very moment. Commit again.`);
    if (clash) throw new Error(clash);
  }

  /** A gate has staged these files by itself, so what they hold is the staged text from now on. */
  followGate(names: string[]): void {
    const changes = new Map(this.index.changes.map((change) => [change.name, change]));
    for (const name of names) {
      const { isStaged, isUnstaged } = changes.get(name) ?? {};
      if (isStaged) this.shown.set(name, isUnstaged ? undefined : this.versionNow(name));
      else this.shown.delete(name);
    }
  }

  /** git would make the commit all the same, as it counts the changes before its hook runs. */
  async isEmptiedByFixes(): Promise<boolean> {
    return this.hasFixes && entriesIn(this.index.changes).size === 0 && this.area.isSameAsHead();
  }

  /** A file that git is told not to look at holds private edits. It is neither moved nor staged. */
  private async withoutOverlooked(names: string[]): Promise<string[]> {
    if (names.length === 0) return names;
    const overlooked = (this.overlooked ??= new Set(await this.area.overlooked()));
    return names.filter((name) => !overlooked.has(name));
  }

  /** If the person's file has this fix already, a later fix to the same lines must not clash with it. */
  private async rebase(name: string): Promise<void> {
    const { shelf, aside } = this;
    const own = mergeableAt(shelf.ownFile(name));
    const fixed = mergeableAt(aside.inTree(name));
    if (!own || !fixed || fixed.bytes.length === 0 || !startsWith(own.bytes, fixed.bytes)) return;
    const draft = shelf.draft();
    await copy(aside.inTree(name), draft);
    if (this.isSavedSince(name)) return;
    await takeOut(draft, join(shelf.staged, name));
  }

  /** Puts `text` in the place of the version that was found, unless that has been saved over. */
  private async replaceFound(name: string, text: string): Promise<void> {
    if (this.isSavedSince(name)) return;
    const inTree = this.aside.inTree(name);
    await swapIn(this.shelf, text, inTree, () => remove(inTree));
    this.found.set(name, this.versionNow(name));
  }

  private isSavedSince(name: string): boolean {
    return this.versionNow(name) !== this.found.get(name);
  }

  private async show(name: string, texts: string, vacate: () => Promise<void>): Promise<void> {
    await swapIn(this.shelf, join(texts, name), this.aside.inTree(name), vacate);
    if (this.shown.has(name)) this.shown.set(name, this.versionNow(name));
  }

  private isPartlyStaged(name: string): boolean {
    const file = this.aside.get(name);
    return file !== undefined && !file.isLate;
  }

  private versionNow(name: string): string {
    return versionOf(statOf(this.aside.inTree(name)));
  }
}
