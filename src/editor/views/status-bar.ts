import * as vscode from 'vscode';
import type { HostStatus } from '../../host/api';
import type { LoadedHooks } from '../../host/roles';
import { UNTRUSTED } from '../trust';
import type { HookStates } from './hook-states';

interface StatusText {
  text: string;
  tooltip: string;
  command: string;
  isWarning?: boolean;
}

/** Hidden while there is nothing of ours in the workspace. */
export function createStatusBar(host: LoadedHooks, states: HookStates): vscode.Disposable {
  const item = vscode.window.createStatusBarItem(
    'agentHooks.status',
    vscode.StatusBarAlignment.Left,
  );
  item.name = 'Agent Hooks';
  let shown = '';
  let wasPaused: boolean | undefined;
  const update = (): void => {
    const status = host.status();
    if (status.isPaused !== wasPaused)
      void vscode.commands.executeCommand(
        'setContext',
        'agentHooks.isPaused',
        (wasPaused = status.isPaused),
      );
    const next = statusOf(status, states, host.hasWithheldFiles);
    if (JSON.stringify(next ?? null) === shown) return;
    shown = JSON.stringify(next ?? null);
    if (!next) {
      item.hide();
      return;
    }
    const { isWarning, ...fields } = next;
    Object.assign(item, fields, {
      backgroundColor: isWarning
        ? new vscode.ThemeColor('statusBarItem.warningBackground')
        : undefined,
    });
    item.show();
  };
  return vscode.Disposable.from(item, states.onDidChange(update));
}

function statusOf(
  status: HostStatus,
  states: HookStates,
  hasWithheldFiles: boolean,
): StatusText | undefined {
  const { isPaused, hooks, invalidFiles, running, waiting, held = 0 } = status;
  const [failing, runnerless] = [states.failing, states.runnerless.size];
  if (hasWithheldFiles)
    return {
      text: '$(shield) Hooks: untrusted',
      tooltip: UNTRUSTED,
      command: 'workbench.trust.manage',
    };
  if (hooks === 0 && invalidFiles.length === 0) return undefined;
  const parts = [
    invalidFiles.length > 0 && 'invalid file',
    isPaused && 'paused',
    held > 0 && `${held} held`,
    runnerless > 0 && `${runnerless} without a runner`,
    running > 0 && `${running} running`,
    waiting > 0 && `${waiting} waiting`,
    failing > 0 && `${failing} failed`,
  ].filter(Boolean);
  const label = parts.length > 0 ? `Hooks: ${parts.join(', ')}` : 'Hooks';
  if (invalidFiles.length > 0) {
    return {
      text: `$(warning) ${label}`,
      tooltip: `Rejected ${invalidFiles.join(', ')}`,
      command: 'agentHooks.hooks.focus',
      isWarning: true,
    };
  }
  if (isPaused)
    return {
      text: `$(debug-pause) ${label}`,
      tooltip: 'Only gates run. Click to resume.',
      command: 'agentHooks.resume',
    };
  if (held > 0)
    return {
      text: `$(lock) ${label}`,
      tooltip: 'Hooks that git brought do not run until you approve them. Click to see them.',
      command: 'agentHooks.hooks.focus',
      isWarning: true,
    };
  if (runnerless > 0)
    return {
      text: `$(warning) ${label}`,
      tooltip: 'Prompts that have no runner are skipped. Click to choose one.',
      command: 'agentHooks.chooseRunner',
      isWarning: true,
    };
  const symbol = running > 0 ? 'sync~spin' : failing > 0 ? 'error' : 'zap';
  return {
    text: `$(${symbol}) ${label}`,
    tooltip: `Agent Hooks: ${hooks} loaded. Click to see the runs.`,
    command: 'agentHooks.runs.focus',
  };
}
