import type { Options } from './options';

/** Its words may hold the marks of `computed.ts`. */
export interface Command extends Options {
  /** Without its folder. */
  program: string;
  args: string[];
  cwd: string;
  /** As it was written. */
  name: string;
  /** The `NAME=value` words that stand before it or before its wrappers. */
  assignments: string[];
  /** What a pipe or a redirection gives it. */
  input?: string;
  /** Set if it runs downloaded text as a program. */
  runsDownload?: true;
  /** Set if what it prints becomes a variable of one other command, as in `A=$(this) other`. */
  isHandedOn?: true;
  /** Set if what it prints is given to `export`, as in `export $(this)`. */
  isExported?: true;
  /** The next command of its pipeline, if both are simple commands. */
  pipesInto?: Command;
  /** Set if it runs on another machine or in a container, so that our disk says nothing of its paths. */
  isElsewhere?: true;
}

/** `mention` is a likely path among the arguments of a program that we do not know. */
type ReadKind = 'read' | 'mention';
type WriteKind = 'edit' | 'replace' | 'empty' | 'move' | 'remove' | 'permissions';

export interface PathUse {
  /** Absolute unless it starts with a computed part. It may have wildcards. */
  path: string;
  how: ReadKind | WriteKind;
  /** Whether all that lies below it is meant too. */
  isDeep: boolean;
  /** What a file tool would put in its place. */
  content?: string;
  /** What a copy, a move or a link puts in its place, as an absolute path. */
  from?: string;
  /** Absent for a file tool, and for the redirection of a group. */
  command?: Command;
}

export interface CallReading {
  commands: Command[];
  reads: PathUse[];
  writes: PathUse[];
  /** Why part of the call is not understood, as a sentence. */
  unreadable?: string;
}

export function isRead({ how }: PathUse): boolean {
  return how === 'read' || how === 'mention';
}

export function takesAway({ how }: PathUse): boolean {
  return how === 'remove' || how === 'move';
}
