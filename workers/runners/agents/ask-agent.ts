import { findProgram } from '../../../src/base/find-program';
import { AGENTS, type AgentName } from '../../../src/model/hooks/agent-runners';
import type { AgentRunner } from '../../../src/model/hooks/hook';
import { brief } from '../../output';
import type { ProcessOptions } from '../../process/process-options';
import { requireSuccess, runProcess } from '../../process/run-process';
import { sweeping } from '../../process/sweeper';
import { StepFailure, type PromptRun } from '../../step';
import { Meter } from '../meter';
import { reportRefusals } from '../refusals';
import type { AgentCli } from './agent-cli';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { Turn, type EndedTurn } from './turn';
import { withUsageFile } from './usage-file';

/** An agent's .cmd file starts `node` by its bare name, which cmd.exe would take from the workspace. */
const NOT_FROM_CWD = process.platform === 'win32' && { NoDefaultCurrentDirectoryInExePath: '1' };

const CLIS: Record<AgentName, AgentCli> = { claude, codex, gemini, copilot };

export async function askAgent(runner: AgentRunner, prompt: string, run: PromptRun): Promise<void> {
  const { event, access, output, engine } = run;
  const cli = CLIS[runner.type];
  const { title } = AGENTS[runner.type];
  // Its permissions start from its working folder, which for a global hook would be all of home.
  const cwd =
    run.plan.hook.cwd === undefined ? event.context.workspaceFolder : run.processOptions.cwd;
  const extra = [...(runner.model === undefined ? [] : ['--model', runner.model]), ...runner.args];
  const program = requireAgent(runner, run.processOptions);
  const meter = new Meter(engine);
  const takeTurn = async (flags: string[]): Promise<EndedTurn> => {
    const line = [program, ...cli.arguments(access, [...flags, ...extra])];
    const turn = new Turn(cli, cwd, meter, run);
    const exit = await sweeping((mark) => {
      const env = { ...run.processOptions.env, ...mark, ...NOT_FROM_CWD };
      return runProcess(line, {
        processOptions: { ...run.processOptions, cwd, env },
        input: prompt,
        stdout: turn,
        stderr: turn.errors.open(),
        signal: AbortSignal.any([run.signal, turn.hopeless]),
      });
    }).finally(() => turn.unnamed.close());
    return { turn, exit };
  };
  const { turn, exit } = await withUsageFile(cli, extra, meter, takeTurn);
  for (const tool of cli.refusedIn?.(turn.errors.text()) ?? []) turn.refusedTools.add(tool);

  output.add(turn.answer ?? '');
  const { refusedTools, hasChangedFiles } = turn;
  const didNothing = !turn.answer?.trim() && !hasChangedFiles && refusedTools.size === 0;
  if (exit.code !== 0 || (turn.error ?? turn.loginError) !== undefined || didNothing) {
    output.append(turn.errors);
    fail(runner.type, { turn, exit }, run);
  }
  const remedy =
    access === 'read'
      ? 'If the hook should change files, give it "access": "edit".'
      : `To allow more, give the runner "args", such as ${cli.remedies.allow}.`;
  const names = brief([...refusedTools].join(', '), run.redactor);
  const refusals = names ? [`${title} was not allowed to use ${names}.`] : [];
  reportRefusals({ refusals, hasChangedFiles }, run, remedy);
}

export function requireAgent({ type, path }: AgentRunner, { base, env }: ProcessOptions): string {
  const program = findProgram(path ?? type, { base, env });
  if (program !== undefined) return program;
  const { title, npmPackage } = AGENTS[type];
  const message =
    path === undefined
      ? `${title} is not on the PATH. Install it ("npm install -g ${npmPackage}"), or give the runner a "path".`
      : `${title} is not at ${path}, or that file is not executable. Correct the runner's "path".`;
  throw new StepFailure(message, { code: 'RUNNER_UNAVAILABLE', isPermanent: true });
}

function fail(agent: AgentName, { turn, exit }: EndedTurn, { redactor }: PromptRun): never {
  const cli = CLIS[agent];
  const { title } = AGENTS[agent];
  const kind =
    turn.loginError === undefined ? cli.classify?.(exit.code, turn.errors.text()) : 'login';
  if (kind === 'login') {
    const said = turn.loginError ? ` (${brief(turn.loginError, redactor)})` : '';
    const message = `${title} is not logged in, or its key was rejected${said}. ${cli.remedies.login}`;
    throw new StepFailure(message, { code: 'RUNNER_LOGIN', isPermanent: true });
  }
  if (kind === 'untrusted') {
    const message = `${title} does not trust this folder. ${cli.remedies.untrusted ?? ''}`;
    throw new StepFailure(message, { code: 'RUNNER_UNAVAILABLE', isPermanent: true });
  }
  if (turn.error === undefined) requireSuccess(exit, title);
  const what =
    turn.error === undefined ? 'gave no answer' : `failed (${brief(turn.error, redactor)})`;
  const message = `${title} ${what}. Check that it works in a terminal, or give the hook a "retry".`;
  throw new StepFailure(message, { code: 'RUNNER_FAILED' });
}
