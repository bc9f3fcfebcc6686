// Where an event happens, and how its files are named for matching.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isInside, posixPath, realPath, relativePosix } from '../../base/paths';
import { counterpartOf } from '../../git/worktrees';
import type { HookEvent } from '../../model/events/event';
import { isGitGateTrigger, traitsOf } from '../../model/triggers';

/**
 * The workspace folder's counterpart in another worktree, if an agent or git calls from one. An
 * agent's file decides, and without one that lies in the repository, the agent's working folder.
 */
export function worktreeOf(event: HookEvent): string | undefined {
  const { hook_event_name: trigger, files, cwd, context } = event;
  const folder = context.workspaceFolder;
  let places = traitsOf(trigger).source === 'agent' ? [...files.slice(0, 1), cwd] : [];
  if (isGitGateTrigger(trigger) && 'repository_root' in event) places = [event.repository_root];
  for (const path of places) {
    const counterpart = path === folder ? folder : counterpartOf(folder, path);
    if (counterpart !== undefined) return counterpart === folder ? undefined : counterpart;
  }
  return undefined;
}

/** In a worktree, a path counts under its name there and under its name in the main checkout. */
export function basesOf(event: HookEvent): string[] {
  return [worktreeOf(event) ?? [], event.context.workspaceFolder].flat();
}

/**
 * A tool's file also counts under its real name, so that a link does not lead it past a guard, and a
 * folder counts as something in it too.
 */
export function pathsOf(event: HookEvent): string[] {
  const folder = event.context.workspaceFolder;
  if (!('tool_input' in event)) {
    const base = worktreeOf(event) ?? folder;
    return event.files.map((file) => relativePosix(base, file));
  }
  const home = event.files.length > 0 ? (counterpartOf(folder, event.cwd) ?? folder) : folder;
  return event.files.flatMap((file) => {
    // A file in another worktree than the agent's has a name from each.
    const bases = new Set([home, counterpartOf(folder, file) ?? home]);
    const names = [...bases]
      .flatMap((base) => [nameOf(base, file), nameOf(realPath(base), realPath(file))])
      .filter(Boolean);
    return existsSync(`${file}/.`) ? names.flatMap((name) => [name, `${name}/\0`]) : names;
  });
}

/** A file of the folder is matched by its relative name, so a glob that spells its whole path gets one too. */
export function globsFrom(folder: string, globs: string[]): string[] {
  const rooted = (path: string): string => posixPath(path).replace(/^\/*/, '/');
  const start = `${rooted(folder)}/`;
  return globs.flatMap((glob) => {
    const [, not = '', home, rest = ''] = /^(!?)(~)?(\/.*)$/.exec(glob) ?? [];
    const whole = rooted(home ? homedir() + rest : rest);
    return whole.startsWith(start) ? [glob, `${not}./${whole.slice(start.length) || '**'}`] : glob;
  });
}

function nameOf(base: string, file: string): string {
  return isInside(base, file) ? relativePosix(base, file) : posixPath(file).replace(/^\/?/, '/');
}
