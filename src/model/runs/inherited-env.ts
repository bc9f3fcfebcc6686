// What the programs that a hook starts inherit from it.

/** Names the hooks that led to a process. Every program that a hook starts inherits it. */
export const CHAIN_VARIABLE = 'AGENT_HOOKS_CHAIN';
/** Starts the name of a variable that marks the processes of one run. */
export const RUN_MARK = 'AGENT_HOOKS_RUN_';
/**
 * Where the guards of the run that started an agent listen. In CI, Gemini CLI gives its hooks no
 * variable of ours unless it has this prefix.
 */
export const GUARDS_VARIABLE = 'GEMINI_CLI_AGENT_HOOKS_GUARDS';
/** What the reflog says of a commit that a commit hook made, instead of `commit`. */
export const REFLOG_ACTION = 'agent-hooks';
