import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { textOf } from '../../base/json';
import { realPath, spelledAsIn } from '../../base/paths';
import { describeGitEvent } from '../../git/describe-event';
import { isWorktreeOf } from '../../git/worktrees';
import type { HookAnswer } from '../../model/answers/answer';
import {
  createEvent,
  type EventFields,
  type EventOrigin,
  type HookEvent,
} from '../../model/events/event';
import type { KnownOfGitEvent } from '../../model/events/workspace-inputs';
import type { Hook } from '../../model/hooks/hook';
import { lacksGitPermission, repositoryOf } from '../../model/hooks/scope';
import { isGitGateTrigger } from '../../model/triggers';

/** A call's event, with all that the caller could not know. `hooks` are those on its trigger. */
export async function completeEvent(
  fields: EventFields,
  origin: EventOrigin,
  hooks: Hook[],
  env?: NodeJS.ProcessEnv,
): Promise<HookEvent> {
  const { folder } = origin;
  const needsGit = isGitGateTrigger(fields.hook_event_name) && !fields.files;
  const event = createEvent(
    needsGit ? await withRepository(fields, folder, hooks, env) : fields,
    origin,
  );
  if (event.hook_event_name === 'PostToolUse') event.tool_output ||= textOf(event.tool_response);
  return { ...event, files: event.files.map((file) => spelledAsIn(folder, file)) };
}

/** A commit's event, with the files that are staged by now. */
export async function withStagedFiles(event: HookEvent): Promise<HookEvent> {
  const { root, indexFile: index_file } = repositoryIn(event);
  const now = await describeGitEvent(event.hook_event_name, root, { given: { index_file } });
  const files = (now.files ?? []).map((file) => spelledAsIn(event.context.workspaceFolder, file));
  return { ...event, ...now, files } as HookEvent;
}

/** For the event of a git gate. */
export function repositoryIn(event: HookEvent): { root: string; indexFile?: string } {
  return {
    root: 'repository_root' in event ? event.repository_root : event.context.workspaceFolder,
    indexFile: 'index_file' in event ? event.index_file : undefined,
  };
}

/** A commit that goes unchecked by mistake should not pass in silence. */
export function noteOfIdleGate(event: HookEvent, hooks: Hook[]): HookAnswer {
  if (!isGitGateTrigger(event.hook_event_name)) return {};
  const { workspaceFolder: folder } = event.context;
  const idle = hooks.find(
    (hook) =>
      hook.enabled &&
      hook.source.base === folder &&
      (lacksGitPermission(hook) || !existsSync(join(repositoryOf(hook, folder) ?? folder, '.git'))),
  );
  const needs = 'It needs "allowGit", and a "repositoryRoot" that is the top of a work tree.';
  return idle ? { additionalContext: `The hook "${idle.id}" did not run. ${needs}` } : {};
}

/** git gives a real path, and hooks are matched by the root as they spell it. */
async function withRepository(
  fields: EventFields,
  folder: string,
  hooks: Hook[],
  env?: NodeJS.ProcessEnv,
): Promise<EventFields> {
  const { repository_root = folder, ...given } = fields as KnownOfGitEvent & {
    repository_root?: string;
  };
  const declared = hooks.flatMap((hook) => repositoryOf(hook, folder) ?? []);
  const root =
    declared.find((top) => realPath(top) === realPath(repository_root)) ??
    (declared.some((top) => isWorktreeOf(top, repository_root)) ? repository_root : undefined);
  const known =
    root === undefined
      ? { repository_root }
      : await describeGitEvent(fields.hook_event_name, root, { given, env });
  return { ...fields, ...known };
}
