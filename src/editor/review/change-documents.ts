import { basename } from 'node:path';
import * as vscode from 'vscode';
import { shortHash } from '../../base/paths';
import type { EngineQuestions } from '../../host/roles';
import type { FileVersions } from '../../model/runs/changes';
import type { TurnPage } from '../../model/runs/turn-pages';

export const SCHEME = 'agent-hooks-change';
/** Of the diff of all of a turn's files, which has the turn's buttons. */
const TURN_SCHEME = 'agent-hooks-turn';

/** A run or a turn, by all that the engine needs to find it. */
export interface RunAddress {
  id: string;
  /** For a turn, its agent. */
  hook: string;
  workspaceFolder: string;
  /** Set for a turn: the start of its prompt. */
  prompt?: string;
}

export interface ChangeAddress extends RunAddress {
  path: string;
}

type Side = 'before' | 'after';

/** The address holds everything, so that a diff's tab outlives a reload of the window. */
export function queryOf(
  { id, hook, workspaceFolder, prompt }: RunAddress,
  more: Record<string, string> = {},
): string {
  const turn = prompt === undefined ? undefined : { prompt };
  return new URLSearchParams({ id, hook, workspaceFolder, ...turn, ...more }).toString();
}

function uriOf(change: ChangeAddress, more: { side: Side } & Record<string, string>): vscode.Uri {
  return vscode.Uri.file(change.path).with({ scheme: SCHEME, query: queryOf(change, more) });
}

export function addressOf(uri: vscode.Uri): ChangeAddress {
  const query = new URLSearchParams(uri.query);
  return {
    id: query.get('id') ?? '',
    hook: query.get('hook') ?? '',
    workspaceFolder: query.get('workspaceFolder') ?? '',
    prompt: query.get('prompt') ?? undefined,
    path: uri.with({ scheme: 'file' }).fsPath,
  };
}

/** A file before and after a run or a turn, as two redacted documents that cannot be edited. */
export class ChangeDocuments implements vscode.TextDocumentContentProvider {
  /** While a diff opens, its two sides share one answer. */
  private opening: { id: string; path: string; versions: FileVersions } | undefined;

  constructor(private readonly host: EngineQuestions) {}

  /** Resolves with the reason if there is no diff to show. */
  async showDiff(
    change: ChangeAddress,
    viewColumn: vscode.ViewColumn,
  ): Promise<string | undefined> {
    const versions = await this.versionsOf(change);
    if ('notShown' in versions) return versions.notShown;
    this.opening = { ...change, versions };
    // VS Code keeps a document for a while, and a turn may have gone on meanwhile.
    const version = shortHash(versions.after);
    const sides = (['before', 'after'] as const).map((side) => uriOf(change, { side, version }));
    const what = change.prompt === undefined ? change.hook : 'the turn';
    const title = `${basename(change.path)} (before ↔ after ${what})`;
    try {
      await vscode.commands.executeCommand('vscode.diff', ...sides, title, { viewColumn });
    } finally {
      this.opening = undefined;
    }
    return undefined;
  }

  async showAll(turn: RunAddress, { files, filesLeft, version }: TurnPage): Promise<void> {
    const sideOf = (path: string, side: Side): vscode.Uri =>
      uriOf({ ...turn, path }, { side, version, among: 'many' });
    const query = queryOf(turn, { version });
    const cut = filesLeft > 0 ? `, ${filesLeft} files left out` : '';
    // Unlike `vscode.changes`, this gives the tab an address, by which its buttons know the turn.
    await vscode.commands.executeCommand('_workbench.openMultiDiffEditor', {
      title: `Turn: ${turn.prompt ?? ''}${cut}`,
      multiDiffSourceUri: vscode.Uri.from({ scheme: TURN_SCHEME, path: '/turn', query }),
      resources: files.map(({ path, kind }) => ({
        originalUri: kind === 'created' ? undefined : sideOf(path, 'before'),
        modifiedUri: kind === 'deleted' ? undefined : sideOf(path, 'after'),
      })),
    });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const query = new URLSearchParams(uri.query);
    const side = query.get('side') === 'before' ? 'before' : 'after';
    const versions = await this.versionsOf(addressOf(uri), query.has('among'));
    if (!('notShown' in versions)) return versions[side];
    // A diff of many files would leave out one that fails, without a word.
    if (query.has('among')) return `Not shown. ${versions.notShown} (${side})\n`;
    throw new Error(versions.notShown);
  }

  private async versionsOf(
    { id, workspaceFolder, path }: ChangeAddress,
    isOneOfMany = false,
  ): Promise<FileVersions> {
    const { opening } = this;
    if (opening?.id === id && opening.path === path) return opening.versions;
    return this.host.askConfigured('fileVersions', workspaceFolder, id, path, isOneOfMany);
  }
}
