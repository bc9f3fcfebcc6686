import { join } from 'node:path';
import type { StagingArea } from '../staging-area';
import { forEachFile } from './for-each-file';
import { logMove, type Mover } from './move-log';
import { copy, makeFolderFor, succeeds } from './moves';
import { notesOn } from './notes';
import { putBack, type Ending } from './put-back';
import type { OwnWrites } from './recover';
import type { AsideFile, Manifest, Shelf } from './shelf';
import { outwaitStragglers } from './stragglers';
import { keepTouching } from './turn';

/** The files that one commit has aside. More can join them while its gates run. */
export class AsideFiles {
  /** The names of those that the editor has saved during the commit. */
  readonly typed = new Set<string>();
  private readonly files = new Map<string, AsideFile>();
  private readonly folders = new Set<string>();
  private stopBeating: (() => void) | undefined;

  /** `lock` names the commit's `index.lock`, if it has one. */
  constructor(
    readonly area: StagingArea,
    readonly shelf: Shelf,
    private readonly commit: Mover & { lock?: string },
    private readonly ownWrites: OwnWrites,
  ) {}

  get(name: string): AsideFile | undefined {
    return this.files.get(name);
  }

  inTree(name: string): string {
    return join(this.area.root, name);
  }

  /** Writes down all that putting back will need. It must come before the tree is touched. */
  async record(files: AsideFile[], folders: string[] = []): Promise<void> {
    if (files.length === 0) return;
    const fresh = files.flatMap(({ name }) => (this.files.has(name) ? [] : name));
    for (const file of files) this.files.set(file.name, file);
    for (const folder of folders) this.folders.add(folder);
    await this.shelf.write(this.manifest);
    this.stopBeating ??= keepTouching(this.shelf.manifestFile);
    if (fresh.length > 0) logMove(this.area.root, this.commit, fresh);
  }

  /** For files that were staged whole. `baseOf` gives the path of each one's staged text. */
  async recordLate(
    files: AsideFile[],
    folders: string[],
    baseOf: (name: string) => string,
  ): Promise<void> {
    if (files.length === 0) return;
    await this.shelf.create();
    await forEachFile(files, async ({ name }) => {
      const base = join(this.shelf.staged, name);
      makeFolderFor(base);
      await copy(baseOf(name), base);
    });
    const late = files.map((file) => ({ ...file, isLate: true }));
    await this.record(late, folders);
  }

  /** For `work` that changes these files in the tree. */
  async write<File extends { name: string }>(
    files: File[],
    work: (file: File) => Promise<void>,
  ): Promise<void> {
    const paths = files.map(({ name }) => this.inTree(name));
    if (files.length > 0) await this.ownWrites(paths, () => forEachFile(files, work));
  }

  /** Resolves with notes. `wasCutShort` says that a gate had to be stopped. */
  async putBack(ending: Ending, { wasCutShort }: { wasCutShort: boolean }): Promise<string[]> {
    const { area, shelf, manifest, commit } = this;
    try {
      if (!this.stopBeating) {
        await shelf.discardIfOwn();
        return [];
      }
      if (wasCutShort) await outwaitStragglers(commit.turn);
      const paths = manifest.files.map(({ name }) => this.inTree(name));
      return notesOn(
        await this.ownWrites(paths, (placing) =>
          putBack(shelf, area, this.manifest, ending, placing, commit.lock),
        ),
      );
    } finally {
      this.stopBeating?.();
      await succeeds(shelf.clearScratch());
    }
  }

  private get manifest(): Manifest {
    const files = [...this.files.values()].map((file) =>
      this.typed.has(file.name) ? { ...file, isTyped: true } : file,
    );
    return { turn: this.commit.turn, files, folders: [...this.folders] };
  }
}
