export const MB = 1024 * 1024;
export const GB = 1024 * MB;
export const DAY_MS = 86_400_000;

/** docs/undo.md states them. */
export const KEPT = {
  days: 14,
  /** As many routine runs are kept again, so that a formatter's never push out the others. */
  runs: 500,
  /** For all runs of one folder together, for the copies before one run, and for the files that it creates. */
  bytes: 4 * GB,
  /** Of those that git does not have, which are copied before a run. */
  files: 200_000,
  /** A larger file is kept whole, but is never merged or shown. */
  textBytes: 32 * MB,
} as const;
