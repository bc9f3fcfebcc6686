import * as vscode from 'vscode';
import { textAt } from '../../base/json';
import { describeRun } from '../../model/runs/row';
import { plain } from '../plain';
import { quickPick } from '../quick-pick';
import { ago } from '../times';
import type { RunStore } from '../views/run-store';
import { addressOf, SCHEME, type RunAddress } from './change-documents';
import { turnIn } from './turn-commands';
import { describeChanges } from './words';

const MAX_OFFERED = 100;

/** What a command was called on: a diff, a row, or a file on a run's page. From the palette it asks. */
export async function targetOf(
  given: unknown,
  store: RunStore,
): Promise<(RunAddress & { path?: string }) | undefined> {
  if (given instanceof vscode.Uri && given.scheme === SCHEME) return addressOf(given);
  const turn = turnIn(given);
  if (turn) return turn;
  const id = textAt(given, 'id');
  if (id === undefined) return pickRun(store);
  const run = store.summary(id);
  if (!run) throw new Error('That run is no longer in the history.');
  return { id, hook: run.hook, workspaceFolder: run.workspaceFolder, path: textAt(given, 'path') };
}

async function pickRun(store: RunStore): Promise<RunAddress | undefined> {
  await store.catchUp();
  const items = (await store.past())
    .filter((run) => describeChanges(run) !== undefined)
    .slice(0, MAX_OFFERED)
    .map((run) => ({
      run,
      label: `${plain(run.hook)} ${describeChanges(run) ?? ''}`,
      description: `${ago(run.endedAt)} · ${plain(describeRun(run))}`,
    }));
  if (items.length > 0) return (await quickPick(items, { placeHolder: 'Choose a run' }))?.run;
  void vscode.window.showInformationMessage('No run has changed a file.');
  return undefined;
}
