// A host with the stand-in editor. The test file must put `vscode` from `model-editor` in the place of that module.
import { onTestFinished } from 'vitest';
import { DocumentSync } from '../../src/editor/review/document-sync';
import { startHost } from './host';
import { ModelDocument } from './model-editor';

export async function startEditor(place, options = {}) {
  const sync = new DocumentSync(() => subject.host);
  const editor = { unsavedFiles: () => [], rewritten: (paths) => sync.rewritten(paths) };
  const stateRoot = place.state.at('agent-hooks');
  const subject = await startHost(undefined, { editor, stateRoot, ...options }, place);
  const listening = sync.listen();
  onTestFinished(() => listening.dispose());
  return subject;
}

/** With `a.txt` open, and the engine listening for other processes. */
export async function startEditing(place, options?, saved = () => undefined) {
  const subject = await startEditor(place, options);
  const document = new ModelDocument(place.work.at('a.txt'), saved);
  onTestFinished(() => document.close());
  await subject.host.askConfigured('caughtUp', document.uri.fsPath);
  return { ...subject, document };
}
