import * as vscode from 'vscode';
import { at } from '../../base/json';
import { relativePosix } from '../../base/paths';
import type { EngineQuestions } from '../../host/roles';
import { oneLine } from '../../model/runs/row';
import { plain } from '../plain';
import { quickPick } from '../quick-pick';
import { ago } from '../times';
import type { TurnStore } from '../views/turn-store';
import { addressOf, type RunAddress } from './change-documents';
import { GitCommands, isWithLater } from './git-commands';
import type { Direction, Review } from './review';
import { addressOfTurn, countOfFiles, promptOf } from './words';

const MAX_OFFERED = 100;
const MAX_OFFERED_FILES = 1000;

type Target = RunAddress & { path?: string };
type Command = (given: unknown) => Promise<void>;

/** Each is called on a row, on a turn's diff, or from the palette, where it asks which turn. */
export function turnCommands(
  { host, turns, review }: { host: EngineQuestions; turns: TurnStore; review: Review },
  context: vscode.ExtensionContext,
): Record<string, Command> {
  const git = new GitCommands(host, context);
  const onTurn =
    (action: (turn: Target) => Promise<void>): Command =>
    async (given) => {
      const turn = turnIn(given) ?? (await pickTurn(turns));
      if (turn) await action(turn);
    };
  const applying = (direction: Direction, andLater?: boolean): Command =>
    onTurn(async (turn) => {
      const isDone = await review.apply(direction, { ...turn, path: undefined }, andLater);
      if (isDone && direction === 'undo') await git.remind(turn, andLater);
    });
  return {
    showTurn: onTurn(({ path, ...turn }) =>
      path === undefined
        ? review.showTurn(turn)
        : review.showDiff({ ...turn, path }, vscode.ViewColumn.Active),
    ),
    undoTurn: applying('undo'),
    redoTurn: applying('redo'),
    undoTurnAndLater: applying('undo', true),
    redoTurnAndLater: applying('redo', true),
    undoTurnFile: onTurn(async (turn) => {
      const file = await pickFile(host, turn);
      if (file) await review.apply(file.isUndone ? 'redo' : 'undo', { ...turn, path: file.path });
    }),
    showGitCommands: onTurn((turn) => git.show(turn)),
    copyGitCommands: (given) => onTurn((turn) => git.copy(turn, isWithLater(given)))(given),
  };
}

/** The turn, or the file of a turn, that a command was called on. */
export function turnIn(given: unknown): Target | undefined {
  const target =
    given instanceof vscode.Uri ? addressOf(given) : (at(given, 'row', 'target') ?? given);
  return typeof at(target, 'prompt') === 'string' ? (target as Target) : undefined;
}

async function pickTurn(store: TurnStore): Promise<RunAddress | undefined> {
  const items = (await store.list(MAX_OFFERED)).turns.map((turn) => ({
    turn: addressOfTurn(turn),
    label: promptOf(turn),
    description: `${turn.undone === 'all' ? 'undone' : countOfFiles(turn.fileCount)} · ${ago(new Date(turn.startedAt).toISOString())}`,
  }));
  if (items.length > 0) return (await quickPick(items, { placeHolder: 'Choose a turn' }))?.turn;
  void vscode.window.showInformationMessage('No turn of a connected agent is kept here.');
  return undefined;
}

async function pickFile(
  host: EngineQuestions,
  { id, workspaceFolder }: RunAddress,
): Promise<{ path: string; isUndone: boolean } | undefined> {
  const request = { calls: 0, files: MAX_OFFERED_FILES };
  const page = await host.askConfigured('turnPage', workspaceFolder, id, request);
  const items = (page?.files ?? []).map(({ path, kind, isUndone }) => ({
    path,
    isUndone,
    label: `${isUndone ? 'Redo' : 'Undo'} ${plain(oneLine(relativePosix(workspaceFolder, path)))}`,
    description: kind,
  }));
  if (items.length > 0) return quickPick(items, { placeHolder: 'Choose a file of this turn' });
  void vscode.window.showInformationMessage('This turn has changed no file.');
  return undefined;
}
