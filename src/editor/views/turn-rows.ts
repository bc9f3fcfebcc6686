// The rows of a turn, of its calls and of its files. As for a run, what needs attention comes first.
import { basename, posix } from 'node:path';
import * as vscode from 'vscode';
import { relativePosix } from '../../base/paths';
import type { FileChange } from '../../model/runs/changes';
import type { GateReport } from '../../model/runs/gate-report';
import { isFailure, type RunSummary } from '../../model/runs/record';
import { oneLine, resultOf, targetOf } from '../../model/runs/row';
import { MAX_CALL_FILES, type RefMove } from '../../model/runs/turn';
import type { TurnPage, TurnSummary } from '../../model/runs/turn-pages';
import { plain } from '../plain';
import { addressOfTurn, countOf, countOfFiles, namesOfRefs, promptOf } from '../review/words';
import { ago, localTime } from '../times';
import { icon, iconOf, WARNING } from './icons';
import type { Row } from './paged-tree';
import { opening } from './run-rows';

const ENDINGS = {
  open: 'It is under way, or its agent never said that it stopped.',
  interrupted: 'It was interrupted.',
  stopped: undefined,
};
const UNDONE = { all: 'undone', some: 'partly undone' };
const KIND_ICONS = { created: 'diff-added', changed: 'diff-modified', deleted: 'diff-removed' };

/** `runs` are those of its hooks that the window knows. */
export function turnRow(turn: TurnSummary, runs: RunSummary[]): Row {
  const { fileCount, doubtfulCount, undone, state, cannotUndo } = turn;
  const failed = Math.max(turn.failed, runs.filter(({ status }) => isFailure(status)).length);
  // The turn counts only the calls that were not made. A gate can also refuse a result, or the stop.
  const refusals = runs.filter(
    (run) => resultOf(run) === 'blocked' && run.trigger !== 'PreToolUse',
  );
  const blocked = turn.blocked + refusals.length;
  const files = fileCount > 0 && countOfFiles(fileCount);
  const troubles = [failed > 0 && `${failed} failed`, blocked > 0 && `${blocked} blocked`];
  // A narrow side bar has room for one of these before the prompt.
  const [first, ...others] = [undone && UNDONE[undone], ...troubles, files].filter(Boolean);
  const startedAt = new Date(turn.startedAt).toISOString();
  // An open turn may have changes that are not counted yet.
  const mayHaveChanges = fileCount > 0 || (state === 'open' && turn.calls > 0);
  const target = addressOfTurn(turn);
  return {
    label: joined([first, promptOf(turn)]),
    description: joined([...others, state !== 'stopped' && state, ago(startedAt), target.hook]),
    tooltip: joined(
      [
        promptOf(turn),
        `A turn of ${target.hook}, in session ${plain(turn.session, 8)}`,
        joined([countOf(turn.calls, 'call'), ...troubles, files && `${files} changed`], ', '),
        doubtfulCount > 0 && `Someone else may have changed ${countOfFiles(doubtfulCount)}.`,
        turn.hasMovedRefs && 'It moved a branch or the stash.',
        localTime(startedAt),
        ENDINGS[state],
        cannotUndo && plain(cannotUndo, 600),
      ],
      '\n',
    ),
    iconPath:
      failed > 0
        ? iconOf('failed')
        : blocked > 0
          ? iconOf('blocked')
          : cannotUndo
            ? iconOf('warned')
            : icon(undone === 'all' ? 'discard' : 'comment'),
    contextValue: joined(
      ['turn', mayHaveChanges && undone !== 'all' && 'canUndo', undone && 'canRedo'],
      ' ',
    ),
    target,
    command: mayHaveChanges ? commandOn('showTurn', target) : undefined,
  };
}

export function callRow(
  call: TurnPage['calls'][number],
  { workspaceFolder }: TurnSummary,
  runs: RunSummary[],
): Row {
  const results = new Set<string>([...runs.map(resultOf), ...call.gates.map(({ state }) => state)]);
  const hasFailed = ['failed', 'timedOut', 'timed out', 'interrupted'].some((it) =>
    results.has(it),
  );
  const decided =
    call.decision === 'ask'
      ? 'asked'
      : call.decision === 'block' || results.has('blocked')
        ? 'blocked'
        : results.has('rewrote')
          ? 'rewrote'
          : undefined;
  const target = targetOf({ ...call, workspaceFolder });
  const what = plain(`${oneLine(call.tool)} ${target ?? ''}`);
  const names = call.changedFiles.map((path) => nameOf(workspaceFolder, path));
  const more = call.fileCount - names.length;
  const count =
    call.fileCount < MAX_CALL_FILES ? countOfFiles(call.fileCount) : `${MAX_CALL_FILES}+ files`;
  // An edit names its file already.
  const files = call.fileCount > 0 && names.join() !== target && count;
  const [first, ...others] = [hasFailed && 'hook failed', decided, files].filter(Boolean);
  const result = hasFailed ? 'failed' : decided;
  return {
    label: joined([first, what]),
    description: joined(others),
    tooltip: joined(
      [
        what,
        call.reason && plain(call.reason, 500),
        names.length > 0 && `Changed ${names.join(', ')}${more > 0 ? ' and more' : ''}`,
        localTime(new Date(call.at).toISOString()),
      ],
      '\n',
    ),
    iconPath: result ? iconOf(result) : icon(call.fileCount > 0 ? 'edit' : 'circle-small-filled'),
  };
}

/** For a gate whose run is older than those that the window holds. */
export function gateRow({ run, hook, state }: Pick<GateReport, 'run' | 'hook' | 'state'>): Row {
  const result = state === 'timed out' ? 'timedOut' : state === 'running' ? 'interrupted' : state;
  return { ...opening(run), label: `${state} · ${plain(hook)}`, iconPath: iconOf(result) };
}

export function fileRow(file: FileChange, turn: TurnSummary): Row {
  const { path, kind, isUndone, doubt, notKept } = file;
  const name = nameOf(turn.workspaceFolder, path);
  const target = { ...addressOfTurn(turn), path };
  const state = isUndone ? 'undone' : notKept ? 'not kept' : doubt && 'in doubt';
  const folder = posix.dirname(name);
  return {
    label: joined([state, plain(oneLine(basename(path)))]),
    description: joined([kind !== 'changed' && kind, folder !== '.' && folder]),
    tooltip: joined([`${name}: ${kind}`, doubt && plain(doubt), notKept && plain(notKept)], '\n'),
    iconPath: icon(KIND_ICONS[kind], state && !isUndone ? WARNING : undefined),
    contextValue: isUndone ? 'file redoable' : notKept ? 'file' : 'file undoable',
    target,
    command: commandOn('showTurn', target),
  };
}

export function refsRow(refs: RefMove[], turn: TurnSummary): Row {
  const target = addressOfTurn(turn);
  return {
    label: `moved ${namesOfRefs(refs)}`,
    description: 'how to put it back',
    tooltip: 'Undo changes only files. Click for the git commands that put these back.',
    iconPath: icon('git-branch'),
    contextValue: 'refs',
    target,
    command: commandOn('showGitCommands', target),
  };
}

export function problemRow(label: string, reason: string): Row {
  const text = plain(reason, 600);
  return { label, description: text, tooltip: text, iconPath: iconOf('warned') };
}

function commandOn(name: string, target: unknown): vscode.Command {
  return { command: `agentHooks.${name}`, title: 'Open', arguments: [target] };
}

function nameOf(folder: string, path: string): string {
  const relative = relativePosix(folder, path);
  return plain(oneLine(relative.startsWith('../') ? path : relative));
}

function joined(parts: (string | false | undefined)[], separator = ' · '): string {
  return parts.filter(Boolean).join(separator);
}
