// These answer a click, so they may be modal. Only a modal message has room for a list of files.
import * as vscode from 'vscode';
import { relativePosix } from '../../base/paths';
import type { FileNote, UndoRequest } from '../../model/runs/changes';
import { plain } from '../plain';
import type { RunAddress } from './change-documents';
import { countOf, countOfFiles } from './words';

const MAX_LISTED = 10;

/** Whether the changes in doubt are to be undone too. It is undefined if nothing is to be. */
export async function askAboutDoubt(
  run: RunAddress,
  doubts: FileNote[],
  hasCertain: boolean,
): Promise<boolean | undefined> {
  const [all, certain] = [hasCertain ? 'Undo All' : 'Undo Anyway', 'Undo What Is Certain'];
  const answer = await vscode.window.showWarningMessage(
    `Someone other than ${plain(run.hook)} may have changed ${countOfFiles(doubts.length)}. Undo that too?`,
    { modal: true, detail: `${list(run, doubts)}\n\nRedo puts back whatever is undone.` },
    // The first is what Enter chooses.
    ...(hasCertain ? [certain, all] : [all]),
  );
  return answer === undefined ? undefined : answer === all;
}

export async function askAboutLater(
  direction: UndoRequest['direction'],
  { prompt = '' }: RunAddress,
  { laterTurns, fileCount }: { laterTurns: number; fileCount: number },
): Promise<boolean> {
  const verb = direction === 'undo' ? 'Undo' : 'Redo';
  const answer = await vscode.window.showWarningMessage(
    `${verb} "${plain(prompt)}" and ${countOf(laterTurns, 'later turn')} of its session?`,
    { modal: true, detail: `This changes ${countOfFiles(fileCount)}. Your own edits stay.` },
    `${verb} ${laterTurns + 1} Turns`,
  );
  return answer !== undefined;
}

export function tellOfFiles(message: string, run: RunAddress, notes: FileNote[]): void {
  void vscode.window.showWarningMessage(message, { modal: true, detail: list(run, notes) });
}

function list({ workspaceFolder }: RunAddress, notes: FileNote[]): string {
  const lines = notes
    .slice(0, MAX_LISTED)
    .map(({ path, reason }) => `${plain(relativePosix(workspaceFolder, path))}: ${plain(reason)}`);
  const more = notes.length - lines.length;
  return [...lines, ...(more > 0 ? [`And ${more} more.`] : [])].join('\n');
}
