import { isInside } from '../base/paths';
import { isUndoable, type Hook } from '../model/hooks/hook';
import { isQuickFixKey } from '../model/hooks/quick-fix';
import type { LiveRun } from '../model/runs/live-run';

/** Tells whether any of these runs may write a file. Each file of a Save All is asked about, so it has no loop over the runs. */
export function withinReachOf(runs: LiveRun[], hooks: Hook[]): (path: string) => boolean {
  if (runs.some(({ isOutline }) => isOutline)) return () => true;
  const editors = new Set(runs.length > 0 ? hooks.filter(isUndoable).map(({ key }) => key) : []);
  const [files, folders] = [new Set<string>(), new Set<string>()];
  for (const { hook, event } of runs) {
    for (const file of event.files) files.add(file);
    if (editors.has(hook.key) || isQuickFixKey(hook.key))
      folders.add(event.context.workspaceFolder);
  }
  return (path) => files.has(path) || [...folders].some((folder) => isInside(folder, path));
}
