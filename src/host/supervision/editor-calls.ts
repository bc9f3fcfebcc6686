import type { Cause } from '../../base/codes';
import type { EditorBridge } from '../../model/contracts/editor-bridge';
import type { HostApi } from '../../model/contracts/host-engine';

const NO_EDITOR: Cause = {
  code: 'RUNNER_UNAVAILABLE',
  reason: 'The "editor" runner works only in the editor. Name another runner, or pass --runner.',
};

type EditorCalls = Pick<
  HostApi,
  'problems' | 'checkFiles' | 'unsavedFiles' | 'rewritten' | 'chat' | 'cancelChat'
>;

/** Answers one engine's questions to the editor. `gone` cancels its requests when it dies. */
export function editorCalls(editor: EditorBridge | undefined, gone: AbortSignal): EditorCalls {
  const chats = new Map<string, AbortController>();
  gone.addEventListener('abort', () => chats.forEach((chat) => chat.abort()));
  return {
    problems: (folder, files) => editor?.problems(folder, files),
    checkFiles: (check) => editor?.checkFiles(check),
    unsavedFiles: () => editor?.unsavedFiles() ?? [],
    rewritten: (paths) => editor?.rewritten(paths) ?? [],
    async chat(id, request) {
      const controller = new AbortController();
      chats.set(id, controller);
      try {
        return (await editor?.chat(request, controller.signal)) ?? NO_EDITOR;
      } finally {
        chats.delete(id);
      }
    },
    cancelChat: (id) => chats.get(id)?.abort(),
  };
}
