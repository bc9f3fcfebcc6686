import { DIALECT_NAMES, type DialectName } from './agents';

/** A program that calls our gates once `install` has connected it. */
export type CallerName = DialectName | 'git';

export const CALLER_NAMES: CallerName[] = [...DIALECT_NAMES, 'git'];

/**
 * Whom an install serves: one project on this machine, one project wherever it is checked out, or
 * every project of this user.
 */
export const REACHES = ['local', 'shared', 'global'] as const;
export type Reach = (typeof REACHES)[number];

/** Whether a command in a caller's own hook file is one that `install` wrote. */
export function isDispatchCommand(command: string | undefined): boolean {
  return /agent-hooks(?:\.cmd)?['"]? dispatch /.test(command ?? '');
}
