import { join } from 'node:path';
import { setBounded } from '../../base/bounded-map';
import { statOf, versionOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { shortHash } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { fileChangeOf, isUndone } from '../../changes/store/file-traces';
import { RunFolder, type KeptFile } from '../../changes/store/kept-run';
import type { Store } from '../../changes/store/store';
import { readTurn } from '../../changes/turns/read-turns';
import { redactDetails } from '../../changes/turns/redact-turn';
import { movesOf } from '../../changes/turns/refs';
import { TurnLog } from '../../changes/store/turn-log';
import { holdsText } from '../../model/runs/filter';
import { targetOf } from '../../model/runs/row';
import type { RefMove, TurnCall } from '../../model/runs/turn';
import type {
  TurnList,
  TurnPage,
  TurnPageRequest,
  TurnSearch,
  TurnSummary,
} from '../../model/runs/turn-pages';

const MAX_REMEMBERED = 2000;
const MAX_NAMED_FILES = 5;
const MAX_GATES = 50;
const MAX_REFS = 200;

interface Known {
  version: string;
  summary?: TurnSummary;
  /** The outcome of the last search. */
  search?: { text: string; isFound: boolean };
}

/** Answers an editor's list. That asks again at each change, so a turn is read again only if it has changed. */
export class TurnPages {
  private readonly known = new Map<string, Known>();

  /** A turn is stored redacted. `redact` hides the secrets of the patterns that were added since. */
  constructor(
    private readonly storeOf: (folder: string) => Store,
    private readonly redact: (text: string) => string,
  ) {}

  async list(folders: string[], limit: number, search: TurnSearch = {}): Promise<TurnList> {
    const all = folders
      .flatMap((folder) => TurnLog.allIn(this.storeOf(folder)).map((log) => ({ folder, log })))
      .sort((a, b) => b.log.startedAt - a.log.startedAt);
    const isSearch = search.text !== undefined || search.session !== undefined;
    const turns: TurnSummary[] = [];
    const pace = pacer();
    for (const [index, { folder, log }] of all.entries()) {
      if (!isSearch && turns.length === limit) return { turns, left: all.length - index };
      const summary = unlessThrown(() => this.summaryIfFound(log, folder, search));
      if (summary) turns.push({ ...summary, prompt: this.redact(summary.prompt) });
      await pace();
    }
    return { turns: turns.slice(0, limit), left: Math.max(0, turns.length - limit) };
  }

  page(folder: string, id: string, request: TurnPageRequest): TurnPage | undefined {
    const log = TurnLog.find(this.storeOf(folder), id);
    const [turn, details] = (log && readTurn(log, folder)) ?? [];
    if (!log || !turn || !details) return undefined;
    const wanted = new Set(request.wanted);
    const text = request.text?.toLowerCase();
    const all = details.callList.toReversed();
    const found = new Set(text ? all.filter((call) => callHolds(call, text, folder)) : []);
    const calls = found.size > 0 ? all.filter((it) => found.has(it) || wanted.has(it.id)) : all;
    const earlier = calls
      .slice(request.calls)
      .filter((call) => call.decision !== undefined || hasFailed(call) || wanted.has(call.id));
    const shown = [...calls.slice(0, request.calls), ...earlier.slice(0, request.calls)];
    const files = filesOf(log);
    const refs = request.andLater ? movesOfAll([log, ...log.later]) : details.refs;
    const safe = redactDetails(
      {
        ...turn,
        changedFiles: [],
        doubtfulFiles: [],
        callList: shown.map(withFewFiles),
        refs: refs.slice(0, MAX_REFS),
      },
      this.redact,
    );
    return {
      version: shortHash(
        JSON.stringify(files.map(({ path, edits }) => [path, edits.at(-1)?.after])),
      ),
      calls: safe.callList.map((call, index) => ({
        ...call,
        fileCount: shown[index]?.changedFiles.length ?? 0,
      })),
      callsLeft: calls.length - shown.length,
      files: files.slice(0, request.files).map((file) => fileChangeOf(file, folder)),
      filesLeft: Math.max(0, files.length - request.files),
      refs: safe.refs,
    };
  }

  private summaryIfFound(
    log: TurnLog,
    folder: string,
    { text, session = '' }: TurnSearch,
  ): TurnSummary | undefined {
    // The list of its files is replaced by a rename, which its folder's time shows.
    const paths = [log.path, join(log.store.runs, log.id)];
    const version = paths.map((path) => versionOf(statOf(path))).join();
    const earlier = this.known.get(log.id);
    const known: Known =
      earlier?.version === version
        ? earlier
        : { version, summary: summaryOf(log, folder, version) };
    setBounded(this.known, log.id, known, MAX_REMEMBERED);
    if (!known.summary?.session.startsWith(session)) return undefined;
    if (!text) return known.summary;
    if (known.search?.text !== text)
      known.search = { text, isFound: turnHolds(log, text.toLowerCase(), folder) };
    return known.search.isFound ? known.summary : undefined;
  }
}

function summaryOf(log: TurnLog, folder: string, version: string): TurnSummary | undefined {
  const [turn, details] = readTurn(log, folder) ?? [];
  if (!turn || !details) return undefined;
  const { changedFiles, doubtfulFiles = [], isUndone: isAllUndone, ...rest } = turn;
  const files = filesOf(log);
  const undone = files.filter(isUndone).length;
  // Changes in doubt count only in a turn that has no others.
  const isWhole = changedFiles.length > 0 ? isAllUndone : undone === files.length;
  return {
    ...rest,
    version,
    fileCount: files.length,
    doubtfulCount: doubtfulFiles.length,
    undone: undone === 0 ? undefined : isWhole ? 'all' : 'some',
    failed: details.callList.filter(hasFailed).length,
    hasMovedRefs: details.refs.length > 0,
  };
}

function withFewFiles(call: TurnCall): TurnCall {
  return {
    ...call,
    gates: call.gates.slice(0, MAX_GATES),
    changedFiles: call.changedFiles.slice(0, MAX_NAMED_FILES),
  };
}

function movesOfAll(logs: TurnLog[]): RefMove[] {
  const lines = logs.flatMap((log) => log.read().filter((line) => line.type === 'refs'));
  return movesOf(lines.flatMap(({ changes }) => changes));
}

function filesOf({ store, id }: TurnLog): KeptFile[] {
  return new RunFolder(store, id).read()?.files ?? [];
}

function hasFailed({ gates }: TurnCall): boolean {
  return gates.some(({ state }) => state === 'failed' || state === 'timed out');
}

function turnHolds(log: TurnLog, text: string, folder: string): boolean {
  const [turn, details] = readTurn(log, folder) ?? [];
  return (
    holdsText([turn?.prompt, turn?.agent, turn?.changedFiles, turn?.doubtfulFiles], text) ||
    (details?.callList.some((call) => callHolds(call, text, folder)) ?? false)
  );
}

function callHolds(call: TurnCall, text: string, workspaceFolder: string): boolean {
  const { tool, toolInput, reason, changedFiles } = call;
  const row = `${tool} ${targetOf({ toolInput, workspaceFolder }) ?? ''}`;
  return holdsText([row, toolInput, reason, changedFiles], text);
}
