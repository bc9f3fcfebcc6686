import type { Disposable } from '../../base/watch-file';
import type { Trigger } from '../../model/triggers';

/** What one listener listens to. */
export interface ListenerTarget {
  trigger: Trigger;
  folder: string;
  /** The repository, for a git trigger. */
  root?: string;
}

export interface Listener extends Disposable {
  /** For one that finishes registering later. */
  ready?: Promise<void>;
}

export function listenerKey({ trigger, folder, root }: ListenerTarget): string {
  return `${trigger}\0${folder}\0${root ?? ''}`;
}
