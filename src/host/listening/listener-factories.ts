import type { Watch } from '../../model/contracts/host-engine';
import type { EventFields } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import { foldersOf, lacksGitPermission, repositoryOf } from '../../model/hooks/scope';
import type { Trigger } from '../../model/triggers';
import { listenerKey, type Listener, type ListenerTarget } from './listener';

interface ListenerTools {
  /** Returns at once: matching and everything after it happen in the engine. */
  emit: (fields: EventFields) => void;
  watch: (watch: Watch) => Listener;
  /** Whether this is the first time that the folder's hooks are loaded. */
  isOpening: boolean;
}

export type ListenerFactory = (target: ListenerTarget, tools: ListenerTools) => Listener;

/** How one kind of host hears of each trigger. The others' events are requests to the host. */
export type ListenerFactories = Partial<Record<Trigger, ListenerFactory>>;

export const NOTHING_TO_RELEASE: Listener = { dispose: () => undefined };

const onDisk: ListenerFactory = (target, { watch }) =>
  watch({ ...target, kind: 'disk', key: listenerKey(target) });

const inReflog: ListenerFactory = (target, { watch }) =>
  watch({
    ...target,
    kind: 'reflog',
    key: listenerKey(target),
    root: target.root ?? target.folder,
    since: Date.now(),
  });

/** The listeners that need no editor. */
export const HEADLESS_LISTENER_FACTORIES: ListenerFactories = {
  FileSave: onDisk,
  FileCreate: onDisk,
  FileChange: onDisk,
  FileDelete: onDisk,
  GitCommit: inReflog,
  GitCheckout: inReflog,
  GitPull: inReflog,
  WorkspaceOpen: (_target, { emit, isOpening }) => {
    if (isOpening) emit({ hook_event_name: 'WorkspaceOpen' });
    return NOTHING_TO_RELEASE;
  },
};

/** What has to be listened to for this hook to run. */
export function targetsOf(hook: Hook, folders: readonly string[]): ListenerTarget[] {
  if (!hook.enabled || lacksGitPermission(hook)) return [];
  return foldersOf(hook, folders).map((folder) => ({
    trigger: hook.trigger,
    folder,
    root: repositoryOf(hook, folder),
  }));
}

export function haveSameTargets(a: Hook, b: Hook): boolean {
  return (
    a.trigger === b.trigger &&
    a.source === b.source &&
    a.enabled === b.enabled &&
    a.allowGit === b.allowGit &&
    a.repositoryRoot === b.repositoryRoot
  );
}
