import type { Patterns } from '../model/contracts/engine-questions';
import type { Problem } from '../model/hooks/diagnostic';
import type { HookSource, HookFile } from '../model/hooks/hook';
import type { KnownNames } from './rules';

/** What validating a new text for a hook file takes. */
export interface Checker {
  source: HookSource;
  known: KnownNames;
  /** Only the engine may compile regexes and globs. */
  check: (patterns: Patterns) => Promise<Problem[]>;
  /** The subjects that a matcher takes. None if it is not valid. */
  matching: (matcher: string, subjects: string[]) => Promise<string[]>;
}

export function patternsOf({ secretPatterns, hooks }: HookFile): Patterns {
  return {
    secretPatterns,
    hooks: hooks.map(({ files, matcher, when, reads, writes, except }) => ({
      files,
      matcher,
      when,
      ...(reads && { reads }),
      ...(writes && { writes }),
      ...(except?.length && { except }),
    })),
  };
}
