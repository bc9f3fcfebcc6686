import { parseArgs } from 'node:util';
import { CodedError, messageOf } from '../../base/codes';
import { stateRoot } from '../../base/state-folder';
import { DIALECTS, isDialectName } from '../../model/agents';
import { CALLER_NAMES, type CallerName, type Reach } from '../../model/callers';
import { GIT_HOOK_NAMES, GIT_HOOKS, type GitHookName } from '../git-hooks';

export interface Invocation {
  caller: CallerName;
  event: string;
  /** What git gave its hook, or the words that end a shared entry. */
  args: string[];
  workspace?: string;
  stateRoot: string;
  /** Which install wrote the entry that calls. */
  reach: Reach;
}

/** The arguments are `dispatch <agent> <event>`, and flags. */
export function parseInvocation(args: string[]): Invocation {
  const { values, positionals } = parse(args);
  const [, caller = '', event = '', ...rest] = positionals;
  if (caller !== 'git' && !isDialectName(caller)) {
    throw new CodedError(
      'USAGE',
      `dispatch needs one of ${CALLER_NAMES.join(', ')}, and then its event.`,
    );
  }
  const events = caller === 'git' ? GIT_HOOK_NAMES : Object.keys(DIALECTS[caller].events);
  const known = events.find((name) => name.toLowerCase() === event.toLowerCase());
  if (known === undefined)
    throw new CodedError('USAGE', `The events of ${caller} are ${events.join(', ')}.`);
  const count = caller === 'git' ? GIT_HOOKS[known as GitHookName].argumentCount : 0;
  if (rest.length < count)
    throw new CodedError('USAGE', `${known} needs git's arguments. End the command with "$@".`);
  if (values.global && (caller === 'git' || values.workspace !== undefined))
    throw new CodedError('USAGE', '--global is for an agent, and takes no --workspace.');
  const isShared = caller !== 'git' && rest[0] === 'shared';
  return {
    reach: values.global ? 'global' : isShared ? 'shared' : 'local',
    caller,
    event: known,
    args: rest,
    workspace: values.workspace,
    stateRoot: values['state-root'] ?? stateRoot(),
  };
}

/** Takes out of an environment what the launcher and the pipe have put there. */
export function undoLauncher(env: NodeJS.ProcessEnv): void {
  if (env.AGENT_HOOKS_CA_CERTS) env.NODE_EXTRA_CA_CERTS = env.AGENT_HOOKS_CA_CERTS;
  delete env.AGENT_HOOKS_CA_CERTS;
  delete env.AGENT_HOOKS_LAUNCHED_BY;
  delete env.AGENT_HOOKS_FALLBACK;
  delete env.ELECTRON_RUN_AS_NODE;
}

function parse(args: string[]): {
  values: { workspace?: string; 'state-root'?: string; global?: boolean };
  positionals: string[];
} {
  try {
    const options = {
      workspace: { type: 'string' },
      'state-root': { type: 'string' },
      global: { type: 'boolean' },
    } as const;
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new CodedError('USAGE', messageOf(error));
  }
}
