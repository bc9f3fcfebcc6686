import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { api, edit, useHooks, work } from './workbench';

/** Stands in for a language server that publishes a warning for each line of an .ini file that says "bad". */
function startServer() {
  const collection = vscode.languages.createDiagnosticCollection('ini');
  const publish = (document) => {
    if (document.languageId !== 'ini') return;
    const warnings = document
      .getText()
      .split('\n')
      .flatMap((text, line) =>
        text.includes('bad')
          ? new vscode.Diagnostic(new vscode.Range(line, 0, line, 1), text, 1)
          : [],
      );
    collection.set(document.uri, warnings);
  };
  return vscode.Disposable.from(
    collection,
    vscode.workspace.onDidOpenTextDocument(publish),
    vscode.workspace.onDidChangeTextDocument(({ document }) => publish(document)),
  );
}

async function agentWrites(name, content) {
  const call = { tool_name: 'Write', tool_input: { file_path: work.at(name), content } };
  await api().emit({ hook_event_name: 'PreToolUse', ...call });
  work.write(name, content);
  return api().emit({ hook_event_name: 'PostToolUse', ...call });
}

export function defineDiagnostics() {
  it('an agent hears what is new, and the person what was not checked', async () => {
    const hook = { id: 'new', trigger: 'PostToolUse', additionalContext: '${diagnostics}' };
    await useHooks({ hooks: [{ ...hook, timeoutMs: 40_000 }] });
    const server = startServer();
    work.write('app.ini', 'bad one\n');
    assert.deepEqual(await agentWrites('app.ini', 'good\nbad one\nbad two\n'), {
      additionalContext:
        'The editor reports new problems in the changed files:\napp.ini:3:1: warning: bad two',
    });
    assert.match((await agentWrites('a.lua', 'x')).systemMessage, /no server reports on lua/);

    const document = await edit(work.write('typed.ini', 'saved\n'), 'bad typing');
    const { systemMessage, additionalContext } = await agentWrites('typed.ini', 'saved\n');
    assert.match(systemMessage, /typed\.ini \(it has unsaved changes\)/);
    assert.equal(additionalContext, undefined);
    await vscode.window.showTextDocument(document);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    server.dispose();
  });
}
