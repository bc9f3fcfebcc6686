import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { messageOf } from '../base/codes';
import type { Disposable } from '../base/watch-file';
import type { LoadedHooks, EngineQuestions } from '../host/roles';
import { DIALECT_NAMES, DIALECTS } from '../model/agents';
import type { CallerName, Reach } from '../model/callers';
import { describeTurns } from '../model/hooks/keep-turns';
import { isGateTrigger, traitsOf } from '../model/triggers';
import { pickFolder } from './pick-folder';
import { plain } from './plain';
import { quickPick } from './quick-pick';

const WIDER = [
  { reach: 'shared', suffix: 'for the team', description: 'entries that you can commit' },
  { reach: 'global', suffix: 'in every project', description: 'for your global hooks alone' },
] as const;

/** Adds or removes our entries in a tool's hook file. A keybinding can name the tool. */
export async function connectAgent(
  host: LoadedHooks & EngineQuestions,
  action: 'install' | 'uninstall',
  named: unknown,
  folder?: string,
): Promise<void> {
  const choices: (vscode.QuickPickItem & { caller: CallerName; reach?: Reach })[] = [
    ...DIALECT_NAMES.map((caller) => ({
      caller,
      label: DIALECTS[caller].title,
      description: DIALECTS[caller].alsoConnects && `and ${DIALECTS[caller].alsoConnects}`,
    })),
    { caller: 'git', label: 'git', description: 'for gates on commits and pushes' },
    ...WIDER.flatMap(({ reach, suffix, description }) =>
      DIALECT_NAMES.map((caller) => {
        return { caller, reach, label: `${DIALECTS[caller].title}, ${suffix}`, description };
      }),
    ),
  ];
  const placeHolder =
    action === 'install'
      ? 'Which tool should call your gates?'
      : 'Which tool should stop calling them?';
  const choice =
    choices.find((item) => item.caller === named) ?? (await quickPick(choices, { placeHolder }));
  if (!choice) return;
  const { caller, reach } = choice;
  const workspace = reach === 'global' ? homedir() : (folder ?? (await pickFolder()));
  if (workspace === undefined) return;
  try {
    const request = { caller, action, reach, workspace, stateRoot: host.config.stateRoot };
    const lines = await host.holdingEvents(() => host.ask('connect', request));
    if (action === 'install' && caller !== 'git')
      lines.push(describeTurns(host.config.files, workspace, request.stateRoot));
    void vscode.window.showInformationMessage(plain(lines.join(' '), 1000));
  } catch (error) {
    void vscode.window.showErrorMessage(plain(`Nothing was changed. ${messageOf(error)}`));
  }
}

/** Warns once in each window, and offers the remedy once in each workspace. */
export function offerConnection(
  host: LoadedHooks & EngineQuestions,
  memory: vscode.Memento,
): Disposable {
  let checked = '';
  const offer = async (): Promise<void> => {
    const [message] = await host.warnIfUnconnected();
    if (message === undefined || memory.get('offered.connection')) return;
    await memory.update('offered.connection', true);
    // No notice can be withdrawn, so this one says only what is still true once a tool is connected.
    const text = 'Agents and git call your hooks only once they are connected.';
    if (!(await vscode.window.showWarningMessage(text, 'Connect'))) return;
    if ((await host.warnIfUnconnected()).length > 0)
      await vscode.commands.executeCommand('agentHooks.connectAgent');
    else void vscode.window.showInformationMessage('Your hooks are connected already.');
  };
  return host.onDidLoad(() => {
    const gates = host.loadedHooks.filter(({ trigger }) => isGateTrigger(trigger));
    const kinds = [...new Set(gates.map(({ trigger }) => traitsOf(trigger).source))].sort().join();
    if (kinds !== checked && host.status().isTrusted) void offer();
    checked = kinds;
  });
}
