import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { token, tokenPattern } from '../../support/secrets';
import { provideModel } from './scripted-model';
import {
  edit,
  eventually,
  extension,
  pickFirst,
  runsOf,
  save,
  setting,
  useHooks,
  work,
} from './workbench';

const ask = (keys) =>
  useHooks({
    secretPatterns: [tokenPattern],
    hooks: [{ id: 'ask', trigger: 'FileSave', files: 'a.txt', prompt: 'Do it', ...keys }],
  });
const editNotes = {
  tool: 'Edit',
  input: { file_path: 'notes.md', old_string: 'old', new_string: 'new' },
};

export function defineModels() {
  let model;
  before(() => (model = provideModel()));

  it('a prompt with no runner is skipped, until Choose Runner picks the editor’s model', async () => {
    const requests = model.script({ text: 'Fine' });
    await ask();
    const [skipped] = await runsOf(1, () => save('a.txt'));
    assert.deepEqual([skipped.code, skipped.prompt, requests], ['NO_RUNNER', 'Do it', []]);

    await eventually(async () => assert.equal((await vscode.lm.selectChatModels()).length, 1));
    await pickFirst('agentHooks.chooseRunner');
    const settings = vscode.workspace.getConfiguration('agentHooks');
    assert.deepEqual([settings.defaultRunner, settings.editorModel], ['editor', 'scripted/one']);
    const [run] = await runsOf(1, () => save('a.txt'));
    assert.deepEqual([run.status, run.output], ['succeeded', 'Fine']);
  });

  it('a save makes the model edit a second file, around a secret that it never sees', async () => {
    work.write('notes.md', `old\nkey = ${token}\n`);
    const read = { tool: 'Read', input: { file_path: 'notes.md' } };
    const requests = model.script(read, editNotes, { text: 'Updated' });
    await ask({ access: 'edit', prompt: 'Update the notes for ${fileContent}' });
    const [run] = await runsOf(1, () => save('a.txt', `my ${token}`));
    assert.deepEqual([run.output, run.changedFiles], ['Updated', [work.at('notes.md')]]);
    assert.equal(work.read('notes.md'), `new\nkey = ${token}\n`);
    assert.match(
      requests[2].text,
      /notes for my \[REDACTED\].*key = \[REDACTED\].*Edited notes\.md/,
    );
    assert.ok(!requests[2].text.includes(token));
  });

  it('an edit of a file with unsaved text arrives in its document, and the next save keeps both', async () => {
    const document = await edit(work.write('notes.md', 'old\n'), 'old\nand typed\n');
    const longer = { ...editNotes, input: { ...editNotes.input, new_string: 'much newer' } };
    model.script({ tool: 'Read', input: { file_path: 'notes.md' } }, longer, { text: 'Updated' });
    await ask({ access: 'edit' });
    const [run] = await runsOf(1, () => save('a.txt'));
    assert.deepEqual([run.status, work.read('notes.md')], ['succeeded', 'much newer\n']);
    assert.ok(await document.save());
    assert.equal(work.read('notes.md'), 'much newer\nand typed\n');
  });

  // VS Code 1.114 passes a cancellation on to the provider only while the request is starting. So
  // this watches the token on our side of the API, whose class all extensions share.
  it('a timeout cancels the request, and a late reply does nothing', async () => {
    const { prototype } = vscode.CancellationTokenSource;
    const { cancel } = prototype;
    const callers = [];
    prototype.cancel = function () {
      callers.push(new Error().stack);
      cancel.call(this);
    };
    const requests = model.script({ ...editNotes, isHeld: true }, { text: 'Next' });
    await ask({ access: 'edit', timeoutMs: 3000 });
    assert.equal((await runsOf(1, () => save('a.txt')))[0].status, 'timedOut');
    await eventually(() =>
      assert.ok(callers.some((stack) => stack.includes(extension().extensionPath))),
    );
    prototype.cancel = cancel;
    requests[0].release();
    assert.equal((await runsOf(1, () => save('a.txt')))[0].output, 'Next');
    assert.deepEqual([requests.length, work.read('notes.md')], [2, 'much newer\nand typed\n']);
  });

  it('${diagnostics} gives the saved file’s problems', async () => {
    const collection = vscode.languages.createDiagnosticCollection('test');
    const problem = new vscode.Diagnostic(new vscode.Range(0, 1, 0, 2), 'Not so');
    for (const name of ['a.txt', 'notes.md'])
      collection.set(vscode.Uri.file(work.at(name)), [problem]);
    model.script({ text: 'Seen' });
    await ask({ prompt: '${diagnostics}' });
    assert.equal((await runsOf(1, () => save('a.txt')))[0].prompt, 'a.txt:1:2: error: Not so');
    collection.dispose();
  });

  it('a prompt waits for quiet after an auto-save', async () => {
    await ask({ prompt: '${event.save_reason}' });
    await vscode.window.showTextDocument(vscode.Uri.file(work.at('a.txt')));
    await setting('files.autoSave', 'afterDelay');
    const [run] = await runsOf(1, () => edit(work.at('a.txt'), 'typing'));
    await setting('files.autoSave', 'off');
    assert.equal(run.prompt, 'auto');
    assert.ok(Date.parse(run.startedAt) - Date.parse(run.queuedAt) >= 9990);
  });
}
