import * as vscode from 'vscode';
import { messageOf } from '../../base/codes';
import type { RunSummary } from '../../model/runs/record';
import { isRoutine } from '../../model/runs/row';
import type { TurnPage, TurnSummary } from '../../model/runs/turn-pages';
import { countOfFiles } from '../review/words';
import { icon } from './icons';
import type { PagedTree, Row } from './paged-tree';
import { pastRow, type RunMarks } from './run-rows';
import { callRow, fileRow, gateRow, problemRow, refsRow, turnRow } from './turn-rows';
import type { TurnStore } from './turn-store';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

interface TurnBranch {
  turn: TurnSummary;
  /** Those of its hooks, newest first. */
  runs: RunSummary[];
  /** What the view is searched for. */
  text?: string;
  isUnfolded: boolean;
}

/** A turn's row, with what is beneath it. The engine is asked for that only when the row is unfolded. */
export class TurnTree {
  constructor(
    private readonly tree: PagedTree,
    private readonly turns: TurnStore,
    private readonly marks: RunMarks,
  ) {}

  rowOf(branch: TurnBranch): Row {
    const { turn, runs, isUnfolded } = branch;
    // VS Code remembers by its id whether a row is folded.
    const id = `${isUnfolded ? 'found' : 'turn'} ${turn.id}`;
    const isEmpty = turn.calls + turn.fileCount + runs.length === 0 && !turn.cannotUndo;
    return {
      ...turnRow(turn, runs),
      id,
      collapsibleState: isEmpty ? None : isUnfolded ? Expanded : Collapsed,
      children: () =>
        this.beneath(id, branch).catch((error: unknown) => [
          { id: `${id} unread`, ...problemRow('It cannot be read', messageOf(error)) },
        ]),
    };
  }

  /** What the turn came to, the hooks on its stop, and then its calls. */
  private async beneath(id: string, { turn, runs, text }: TurnBranch): Promise<Row[]> {
    const { tree } = this;
    const notable = runs.filter((run) => text !== undefined || !isRoutine(run));
    const page = await this.turns.page(turn, {
      calls: tree.countOf(`${id} calls`),
      files: tree.countOf(`${id} files`),
      text,
      wanted: [...new Set(notable.flatMap(({ call }) => call ?? []))],
    });
    if (!page) return [];
    const byCall = groupedBy(runs, ({ call }) => call);
    const listed = new Set(page.calls.map((call) => call.id));
    // A hook can also run after a call of which the agent reported only the end.
    const loose = runs.filter(
      (run) => !run.call || (!listed.has(run.call) && (page.callsLeft === 0 || !isRoutine(run))),
    );
    const { cannotUndo } = turn;
    return [
      ...(cannotUndo ? [{ id: `${id} problem`, ...problemRow('not all kept', cannotUndo) }] : []),
      ...(page.files.length > 0 ? [this.filesRow(`${id} files`, page, turn)] : []),
      ...(page.refs.length > 0 ? [{ id: `${id} refs`, ...refsRow(page.refs, turn) }] : []),
      ...tree.page(`${id} runs`, loose, (run) => pastRow(run, this.marks)),
      ...page.calls.map((call) => this.callRow(id, call, turn, byCall.get(call.id) ?? [])),
      ...tree.more(`${id} calls`, page.callsLeft),
    ];
  }

  private filesRow(id: string, { files, filesLeft }: TurnPage, turn: TurnSummary): Row {
    return {
      id,
      label: `${countOfFiles(files.length + filesLeft)} changed`,
      iconPath: icon('files'),
      collapsibleState: Collapsed,
      children: () => [
        ...files.map((file) => ({ id: `${id} ${file.path}`, ...fileRow(file, turn) })),
        ...this.tree.more(id, filesLeft),
      ],
    };
  }

  private callRow(
    parent: string,
    call: TurnPage['calls'][number],
    turn: TurnSummary,
    runs: RunSummary[],
  ): Row {
    const id = `${parent} call ${call.id}`;
    const others = call.gates.filter((gate) => !runs.some((run) => run.id === gate.run));
    return {
      ...callRow(call, turn, runs),
      id,
      collapsibleState: runs.length + others.length > 0 ? Collapsed : None,
      children: () => [
        ...this.tree.page(id, runs, (run) => pastRow(run, this.marks, { isUnderCall: true })),
        // The run may have a row of its own too, while it is live.
        ...others.toReversed().map((gate) => ({ ...gateRow(gate), id: `${id} ${gate.run}` })),
      ],
    };
  }
}

export function groupedBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
