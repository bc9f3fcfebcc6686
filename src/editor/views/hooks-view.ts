import { basename } from 'node:path';
import * as vscode from 'vscode';
import { describeRemovals, isRemoval, type Arrival } from '../../host/holding/arrival';
import type { RunFeed } from '../../host/roles';
import type { Diagnostic } from '../../model/hooks/diagnostic';
import type { HookSource } from '../../model/hooks/hook';
import { ALL_HELD } from '../held/held-hooks';
import { plain } from '../plain';
import { CLOCK_MS } from '../times';
import { hookRow, type RowSources } from './hook-row';
import { icon, WARNING } from './icons';
import { PagedTree, type Row } from './paged-tree';

/** The hooks by their files. With none, the view shows its welcome text. */
export function createHooksView(sources: RowSources & { host: RunFeed }): vscode.Disposable {
  const { host, store, states } = sources;
  const tree: PagedTree = new PagedTree('agentHooks.hooks', async () => {
    await store.past();
    const running = new Set(
      host.runs.flatMap(({ hook, progress }) => (progress.state === 'running' ? hook.key : [])),
    );
    const files = host.sources.flatMap((source): Row[] => {
      const hooks = host.config.files.find((file) => file.source.path === source.path)?.hooks ?? [];
      const error = host.diagnostics.get(source.path)?.find(({ severity }) => severity === 'error');
      if (hooks.length === 0 && !error) return [];
      const children = (): Row[] => [
        ...(error ? [errorRow(source.path, error, hooks.length > 0)] : []),
        ...tree.page(source.path, hooks, (hook) => hookRow(hook, running.has(hook.key), sources)),
      ];
      return [{ ...sourceRow(source), children }];
    });
    const { waiting } = host.holds;
    return waiting.length > 0 ? [heldRow(waiting), ...files] : files;
  });

  return vscode.Disposable.from(
    tree,
    tree.whileVisible(CLOCK_MS, () => {
      states.lookAgain();
      tree.refresh();
    }),
    states.onDidChange(tree.refresh),
  );
}

function errorRow(path: string, { line, column, message }: Diagnostic, hasHooks: boolean): Row {
  const selection = new vscode.Range(line - 1, column - 1, line - 1, column - 1);
  const place = [vscode.Uri.file(path), { selection }];
  return {
    label: `Line ${line}: ${plain(message)}`,
    tooltip: `${message}\n${hasHooks ? 'The last valid version stays in force.' : 'No hook of this file runs.'}`,
    iconPath: icon('error', 'list.errorForeground'),
    command: { command: 'vscode.open', title: 'Open', arguments: place },
  };
}

function heldRow(waiting: Arrival[]): Row {
  const removals = waiting.filter(isRemoval).length;
  const held = waiting.length - removals;
  const counts = [
    held > 0 && (held === 1 ? '1 hook is held' : `${held} hooks are held`),
    removals > 0 && (removals === 1 ? '1 removal waits' : `${removals} removals wait`),
  ];
  const rule = 'What git adds, changes or removes waits until you approve it.';
  return {
    id: ALL_HELD,
    label: counts.filter(Boolean).join(', '),
    description: 'click to review',
    tooltip: [rule, ...describeRemovals(waiting)].join(' '),
    iconPath: icon('lock', WARNING),
    contextValue: held > 0 ? 'arrived' : 'arrived removal',
    command: { command: 'agentHooks.reviewHooks', title: 'Review', arguments: [{ id: ALL_HELD }] },
  };
}

function sourceRow({ path, base, scope, format }: HookSource): Row {
  return {
    id: path,
    label: scope === 'global' ? 'Global' : basename(base),
    description: `${scope === 'global' ? '~/' : ''}.${format}/hooks.json`,
    tooltip: path,
    iconPath: icon(scope === 'global' ? 'globe' : 'root-folder'),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    contextValue: `source ${format}`,
  };
}
