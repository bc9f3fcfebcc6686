import type { Pin } from './reference';

/** What an entry of "extends" led to. */
export type Base = FoundBase | MissingBase;

export interface FoundBase {
  /** The entry, as it is written. */
  entry: string;
  path: string;
  bytes: Buffer;
  /** Where its modules, scripts and prompt files are. */
  folder: string;
  /** The same from the project, so that every checkout spells it alike. Absolute for a pinned commit. */
  home: string;
  /** The package or the pinned commit that holds it. Nobody edits those, so no change to one is the person's. */
  installedIn?: string;
  /** The words of its commands that name a script which it has. */
  scripts: string[];
  /** From the project to the top of its repository, if that is above it. */
  repositoryTop?: string;
  bases: Base[];
}

interface MissingBase {
  entry: string;
  /** The end of a sentence about the base, with the cause and the remedy. */
  problem: string;
  /** Set if all that it lacks is to be fetched. */
  unfetched?: Pin;
}

export function isFound(base: Base): base is FoundBase {
  return 'path' in base;
}

/** With their own bases, to any depth. */
export function allBases(bases: readonly Base[]): Base[] {
  return bases.flatMap((base) => [base, ...(isFound(base) ? allBases(base.bases) : [])]);
}

/** The entries of a file that may be invalid. */
export function entriesIn({ extends: written }: { extends?: unknown }): string[] {
  return [written].flat().filter((entry) => typeof entry === 'string');
}
