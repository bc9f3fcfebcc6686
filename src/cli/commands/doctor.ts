import type { Command } from 'commander';
import { workspaceStateFolder } from '../../base/state-folder';
import { checkStateFolder, checkLauncher, checkRoundTrip } from '../../connect/check-connection';
import { hasAgent } from '../../connect/install/has-entries';
import type { Finding } from '../../model/contracts/engine-questions';
import { describeTurns } from '../../model/hooks/keep-turns';
import { isGateTrigger } from '../../model/triggers';
import { EXIT } from '../exit';
import { withRunnerFlag } from '../flags';
import { fileFindings, heldFindings } from '../held';
import { noProjectFile } from '../no-project-file';
import { printJson, printTable } from '../print';
import { requireHooksOrAgent, withHooksInForce, type Session } from '../session';

export function defineDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .description(
      'check git, the runners and the way to the gates; runs no hook and sends no prompt',
    )
    .option('--json', 'print the findings, as an array');
  withRunnerFlag(command).action(withHooksInForce(doctor, requireHooksOrAgent));
}

async function doctor({ host, workspace, flags }: Session): Promise<void> {
  const { stateRoot, files, foldersWithoutTurns } = host.config;
  const isOff = foldersWithoutTurns.includes(workspace);
  const keepsTurns = !isOff && (await hasAgent(workspace));
  const turns =
    isOff || keepsTurns
      ? describeTurns(files, workspace, workspaceStateFolder(stateRoot, workspace))
      : 'No agent is connected, so no turn is kept. "agent-hooks install <agent>" connects one.';
  const isCalled = keepsTurns || host.loadedHooks.some(({ trigger }) => isGateTrigger(trigger));
  const absence = await noProjectFile(workspace);
  const findings: Finding[] = [
    ...fileFindings(host),
    ...(absence ? [{ subject: 'workspace file', status: 'note', message: absence } as const] : []),
    ...(await host.ask('checkHealth', host.config)),
    ...heldFindings(host),
    { subject: 'turns', status: keepsTurns ? 'ok' : 'note', message: turns },
    checkStateFolder(stateRoot, workspace),
    ...(isCalled ? [...checkLauncher(stateRoot), await checkRoundTrip(stateRoot, workspace)] : []),
  ];
  if (flags.json) printJson(findings);
  else printTable(findings.map(({ status, subject, message }) => [status, subject, message]));
  if (findings.some(({ status }) => status === 'problem')) process.exitCode = EXIT.failed;
}
