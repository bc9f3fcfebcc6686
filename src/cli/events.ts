import { resolve } from 'node:path';
import { CodedError } from '../base/codes';
import { isObject, parseJson } from '../base/json';
import { resolveFile } from '../config/find-workspace';
import { targetsOf } from '../host/listening/listener-factories';
import { repositoryEvent, sampleEvent } from '../host/run-now';
import { checkEvent } from '../model/events/check-event';
import type { EventFields } from '../model/events/event';
import type { KnownOfGitEvent } from '../model/events/workspace-inputs';
import { traitsOf, type Trigger } from '../model/triggers';
import type { Session } from './session';

/** The events that a command line stands for. */
export async function eventsFor(trigger: Trigger, session: Session): Promise<EventFields[]> {
  const { host, workspace, flags } = session;
  const { source, hasFiles, fields } = traitsOf(trigger);
  const files = namedFiles(trigger, session);
  const data = parseJson(flags.data ?? '{}');
  if (!isObject(data)) throw new CodedError('USAGE', '--data must be a JSON object, in quotes.');
  if (files.length > 0 && !hasFiles) {
    throw new CodedError('USAGE', `${trigger} takes no --file. Leave it out.`);
  }
  if (files.length === 0 && source !== 'git' && 'file_path' in fields && !('file_path' in data)) {
    throw new CodedError('USAGE', `${trigger} needs a file. Add --file <path>.`);
  }
  if ('tool_name' in fields && !('tool_name' in data)) {
    throw new CodedError(
      'USAGE',
      `${trigger} needs a tool. Add --data '{"tool_name": "Bash", "tool_input": {"command": "ls"}}'.`,
    );
  }
  let events = (files.length > 0 ? files : [undefined]).map((file) => sampleEvent(trigger, file));
  // One turn may change many files.
  if (trigger === 'Stop') events = [{ hook_event_name: trigger, files }];
  if (source === 'git') {
    const hooks = host.loadedHooks.filter((hook) => hook.trigger === trigger);
    const roots = new Set(
      hooks.flatMap((hook) => targetsOf(hook, [workspace])).flatMap(({ root }) => root ?? []),
    );
    const given = checkEvent({ ...data, hook_event_name: trigger }, workspace) as KnownOfGitEvent;
    const at = { named: files, given };
    events = await Promise.all([...roots].map((root) => repositoryEvent(host, trigger, root, at)));
  }
  return events.map((event) =>
    checkEvent({ ...event, ...data, hook_event_name: trigger }, workspace),
  );
}

/** The paths that `--file` gives. A commit's message may lie anywhere, as a worktree's does. */
export function namedFiles(
  trigger: Trigger,
  { workspace, flags: { file = [] } }: Session,
): string[] {
  const { source, fields } = traitsOf(trigger);
  const isMessage = source === 'git' && 'file_path' in fields;
  return file.map((name) => (isMessage ? resolve(name) : resolveFile(workspace, name)));
}
