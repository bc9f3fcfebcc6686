import type { Content } from '../config/read-content';
import type { EditorBridge } from '../model/contracts/editor-bridge';
import type { EditorProxy } from '../model/contracts/engine-worker';
import type { EventSource } from '../model/events/base';
import type { Hook } from '../model/hooks/hook';
import type { WorkerSettings } from '../model/worker-settings';
import type { ListenerFactories } from './listening/listener-factories';
import type { StartedEngine } from './supervision/watched-engine';

/** What git's index has for a hook file that a sparse checkout leaves out. */
export type ReadLeftOut = (folder: string, path: string) => Promise<Content>;

/** What can change while a host runs. */
export interface HostSettings {
  folders: string[];
  isTrusted: boolean;
  isEnabled: boolean;
  /** No event starts a background run. Gates go on. */
  isPaused?: boolean;
  defaultRunner?: string;
  proxy?: EditorProxy;
  /**
   * What becomes of a change that git brings. A host may `hold` it, or `approve` it at once. With
   * `report` it holds, and stores no approval. Without this, the files apply as they are.
   */
  onArrival?: 'hold' | 'approve' | 'report';
  workers: WorkerSettings;
}

export interface HostOptions extends HostSettings {
  source: EventSource;
  home: string;
  stateRoot: string;
  /** Without them the host is for one-off commands: it listens to nothing and never reloads. */
  listenerFactories?: ListenerFactories;
  /** With one, the host claims its folders: their git and disk watches, and their agents. */
  role?: 'editor' | 'watch' | 'headless';
  /** In place of a process of its own. It is given the hooks that are about to be in force. */
  startEngine?: (hooks: Hook[]) => StartedEngine;
  /** In place of asking an engine, which would have to start before its hooks are known. */
  readLeftOut?: ReadLeftOut;
  /** The folders' own hook files are not even read, since nobody has said that they are trusted. */
  isGlobalOnly?: boolean;
  editor?: EditorBridge;
  /** The `performance.now()` from which the budgets count, if earlier than construction. */
  startedAt?: number;
}
