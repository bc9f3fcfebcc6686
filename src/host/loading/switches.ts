import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { YIELDING_DISK, type Disk } from '../../base/disk';
import { shortHash } from '../../base/paths';
import { switchesIn } from '../../config/files-as-read';
import type { FilesAsRead } from '../../model/contracts/engine-config';
import type { Hook, HookSource } from '../../model/hooks/hook';

/**
 * The hooks that this user has switched off, outside the shared files. Each is a file of its own,
 * named for the hook, so hosts need no lock and there is nothing to corrupt.
 */
export class Switches {
  /** Written at each change, for the other hosts to watch. */
  readonly stamp: string;
  private readonly folder: string;
  private names = new Set<string>();
  /** The editor and the CLI may spell a folder differently. */
  private readonly realBases = new Map<string, string>();

  constructor(stateRoot: string) {
    this.folder = join(stateRoot, 'switched-off');
    this.stamp = join(this.folder, 'changed');
  }

  isOff(hook: Hook): boolean {
    return this.names.size > 0 && this.names.has(this.nameOf(hook));
  }

  async read(sources: HookSource[], disk: Disk): Promise<void> {
    this.names = new Set(await switchesIn(this.folder, disk));
    // With no switch off, nothing is looked up until one is set.
    for (const { base } of this.names.size > 0 ? sources : []) await this.resolve(base, disk);
  }

  get asRead(): FilesAsRead['switches'] {
    return { folder: this.folder, names: [...this.names] };
  }

  async set(hook: Hook, isOn: boolean): Promise<void> {
    await this.resolve(hook.source.base, YIELDING_DISK);
    const path = join(this.folder, this.nameOf(hook));
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const record = { v: 1, hookFile: hook.source.path, hook: hook.id };
    await (isOn ? rm(path, { force: true }) : writeFile(path, `${JSON.stringify(record)}\n`));
    await writeFile(this.stamp, String(Date.now()));
  }

  private async resolve(base: string, disk: Disk): Promise<void> {
    if (!this.realBases.has(base))
      this.realBases.set(base, await disk.realpath(base).catch(() => base));
  }

  private nameOf({ id, source: { base, format } }: Hook): string {
    return `${shortHash([this.realBases.get(base) ?? base, format, id].join('\0'))}.json`;
  }
}
