import type { EventFields } from '../../model/events/event';
import type { Trigger } from '../../model/triggers';

/** What git gives one of its hooks. It runs them at the top of the work tree. */
interface GitHookInput {
  args: string[];
  stdin: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** One of git's own hooks, as `install` connects it and `dispatch` serves it. */
export interface GitHook {
  trigger: Trigger;
  /** How many of git's arguments it needs. */
  argumentCount: number;
  readsStdin?: boolean;
  /** Whether git has already written the tree that it will commit, so that staging comes too late. */
  hasFixedTree?: boolean;
  /** Set if the trigger works without this hook: what goes unchecked then. */
  onlyFor?: string;
  /** Shell that fails where there is certainly nothing to do, which spares starting the client. */
  onlyIf?: string;
  /** The event's own fields. Undefined if there is nothing to judge. */
  fieldsOf(input: GitHookInput): Partial<EventFields> | undefined;
}
