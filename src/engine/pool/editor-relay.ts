import { randomUUID } from 'node:crypto';
import type { Link } from '../../base/rpc';
import { timeToCheck } from '../../model/contracts/editor-bridge';
import type { EditorSide } from '../../model/contracts/engine-worker';
import type { HostApi } from '../../model/contracts/host-engine';

/** Passes a worker's questions on to the editor. The signal cancels what is still under way. */
export function relayToEditor(
  host: Link<HostApi>,
  endOfAttempt: () => AbortSignal,
  timeLeftMs: () => number,
): EditorSide {
  return {
    problems: (folder, files) => host.call('problems', folder, files),
    checkFiles: (files) => host.call('checkFiles', { files, withinMs: timeToCheck(timeLeftMs()) }),
    async chat(request) {
      const ended = endOfAttempt();
      const id = randomUUID();
      const cancel = (): void => host.tell('cancelChat', id);
      ended.throwIfAborted();
      ended.addEventListener('abort', cancel);
      try {
        return await host.call('chat', id, request);
      } finally {
        ended.removeEventListener('abort', cancel);
      }
    },
  };
}
