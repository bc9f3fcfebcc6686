import { pacer } from '../../base/pace';
import type { Turn, TurnCall, TurnDetails, TurnFilter } from '../../model/runs/turn';
import { fileTracesOf } from '../store/file-traces';
import { isCertain, RunFolder } from '../store/kept-run';
import type { Store } from '../store/store';
import { TurnLog, type RefChange } from '../store/turn-log';
import { movesOf } from './refs';
import { bringUpToDate } from './up-to-date';

/** Oldest first. A call that is under way counts with what it has changed so far. */
export async function listTurns(
  store: Store,
  workspace: string,
  { session, since = 0, limit = Infinity }: TurnFilter = {},
): Promise<Turn[]> {
  const logs = TurnLog.allIn(store).filter(({ startedAt }) => startedAt >= since);
  await bringUpToDate(store, logs);
  const turns: Turn[] = [];
  const pace = pacer();
  for (const log of logs.reverse()) {
    const [turn] = readTurn(log, workspace) ?? [];
    if (turn?.session.startsWith(session ?? '')) turns.push(turn);
    if (turns.length >= limit) break;
    await pace();
  }
  return turns.reverse();
}

/** As `listTurns`, for one. */
export async function findTurn(
  store: Store,
  workspace: string,
  id: string,
): Promise<TurnDetails | undefined> {
  const log = TurnLog.find(store, id);
  if (log) await bringUpToDate(store, [log]);
  const [turn, details] = (log && readTurn(log, workspace)) ?? [];
  return turn && details && { ...turn, ...details };
}

export function readTurn(
  log: TurnLog,
  workspace: string,
): [Turn, Omit<TurnDetails, keyof Turn>] | undefined {
  const [first, ...lines] = log.read();
  if (first?.type !== 'begin') return undefined;
  const calls = new Map<string, TurnCall>();
  const changes: RefChange[] = [];
  let state: Pick<Turn, 'state' | 'endedAt'> = { state: 'open' };
  let problem: string | undefined;
  for (const line of lines) {
    if (line.type === 'refs') changes.push(...line.changes);
    if (line.type === 'problem') problem ??= line.problem;
    if (line.type === 'state')
      state = { state: line.state, endedAt: line.state === 'open' ? undefined : line.at };
    if (line.type === 'call') calls.set(line.id, joined(calls.get(line.id), line));
  }
  const kept = new RunFolder(log.store, log.id).read();
  const { changedFiles = [], doubtfulFiles, cannotUndo } = fileTracesOf(kept, workspace);
  const own = kept?.files.flatMap(({ edits }) => edits.filter(isCertain));
  const callList = [...calls.values()].filter(({ tool }) => tool !== '');
  const turn: Turn = {
    id: log.id,
    agent: first.agent,
    session: first.session,
    workspaceFolder: workspace,
    prompt: first.prompt,
    startedAt: log.startedAt,
    ...state,
    calls: callList.length,
    blocked: callList.filter(({ decision }) => decision === 'block').length,
    changedFiles,
    doubtfulFiles,
    isUndone: (own?.length && own.every(({ isUndone }) => isUndone)) === true || undefined,
    cannotUndo: problem ?? cannotUndo,
  };
  return [turn, { callList, refs: movesOf(changes) }];
}

function joined(
  known: TurnCall | undefined,
  news: Pick<TurnCall, 'id'> & Partial<TurnCall>,
): TurnCall {
  return {
    id: news.id,
    at: known?.at ?? news.at ?? 0,
    tool: known?.tool ?? news.tool ?? '',
    toolInput: known?.toolInput ?? news.toolInput,
    decision: news.decision ?? known?.decision,
    reason: news.reason ?? known?.reason,
    gates: [...(known?.gates ?? []), ...(news.gates ?? [])],
    changedFiles: [...new Set([...(known?.changedFiles ?? []), ...(news.changedFiles ?? [])])],
  };
}
