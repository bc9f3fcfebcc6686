import { CodedError, messageOf } from '../base/codes';
import { quote, suggest } from '../base/suggest';
import type { CallResult } from '../model/contracts/gate-calls';
import type { EventFields } from '../model/events/event';
import type { KnownOfGitEvent } from '../model/events/workspace-inputs';
import type { Hook } from '../model/hooks/hook';
import { lacksGitPermission, repositoryOf } from '../model/hooks/scope';
import { traitsOf, type Trigger } from '../model/triggers';
import type { RunControl, EngineQuestions } from './roles';

/**
 * Runs one hook on request, whatever its filters say, with the event that its trigger would give. A
 * hook of git's leaves `file` aside, which may only be the one that is open, and takes `named`.
 */
export async function runNow(
  host: RunControl & EngineQuestions,
  hook: Hook,
  target: { folder: string; file?: string; revision?: string; named?: string[] },
): Promise<CallResult> {
  const { folder, file, revision, named } = target;
  const { source, fields } = traitsOf(hook.trigger);
  let event = sampleEvent(hook.trigger, file);
  if (file === undefined && 'file_path' in fields) event = { hook_event_name: 'Manual' };
  // Without permission git is not even asked, and the run is recorded as skipped.
  if (source === 'git' && lacksGitPermission(hook)) event.files = [];
  else if (source === 'git')
    event = await repositoryEvent(host, hook.trigger, repositoryOf(hook, folder) ?? folder, {
      revision,
      named,
    });
  return host.fire({ fields: event }, folder, hook);
}

/** An event with nothing but its file. */
export function sampleEvent(trigger: Trigger, file_path: string | undefined): EventFields {
  const { source, hasFiles, fields } = traitsOf(trigger);
  const takesFile = hasFiles && source !== 'git' && file_path !== undefined;
  const plain = trigger === 'Stop' ? { files: [file_path] } : { file_path };
  const own = 'tool_input' in fields ? { tool_input: { file_path } } : plain;
  return { hook_event_name: trigger, ...(takesFile && own) } as EventFields;
}

/**
 * The event for the repository as it is now: the commit that HEAD is on, what is staged, or what is not
 * pushed. `named` takes the place of its files, or of the file with its message.
 */
export async function repositoryEvent(
  host: RunControl & EngineQuestions,
  trigger: Trigger,
  root: string,
  at: { revision?: string; named?: string[]; given?: KnownOfGitEvent } = {},
): Promise<EventFields> {
  const { revision, named = [] } = at;
  const namesMessage = 'file_path' in traitsOf(trigger).fields;
  if (namesMessage && named.length > 1)
    throw new CodedError('USAGE', `${trigger} takes one --file, which holds the message.`);
  const given = { ...at.given, ...(namesMessage && named.length > 0 && { file_path: named[0] }) };
  try {
    const event = await host.ask('describeRepository', trigger, root, { revision, given });
    if (namesMessage || named.length === 0) return event;
    const chosen = { files: named, file_path: named[0], deleted_files: undefined };
    return { ...event, ...chosen };
  } catch (error) {
    throw error instanceof CodedError ? error : new CodedError('GIT_FAILED', messageOf(error));
  }
}

/** The first of the hooks with this id. */
export function requireHook(hooks: Hook[], id: string): Hook {
  const hook = hooks.find((candidate) => candidate.id === id);
  if (hook) return hook;
  const advice = suggest(
    id,
    hooks.map((known) => known.id),
  );
  throw new CodedError('HOOK_NOT_FOUND', `No hook has the id ${quote(id)}. ${advice}`);
}
