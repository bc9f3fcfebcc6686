import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../src/base/codes';
import { spelledAsIn } from '../src/base/paths';
import type { Link } from '../src/base/rpc';
import type { AttemptPlan, EngineSide } from '../src/model/contracts/engine-worker';
import { outOfCheckout } from '../src/model/runs/checkout';
import type { Outcome } from '../src/model/runs/live-run';
import { readProblems } from './read-problems';
import { Variables } from './variables';

/** Takes an attempt's redacted output where the hook's `output` says. */
export async function deliver(
  outcome: Outcome,
  { hook, event, files, worktree, checkout }: AttemptPlan,
  engine: Link<EngineSide>,
  signal: AbortSignal,
): Promise<Outcome> {
  const { output, source, cwd = '.' } = hook;
  if (output === 'log' || output === 'notify' || outcome.status === 'skipped') return outcome;
  const variables = new Variables(event, signal, files);
  const lasting = (path: string): string => (checkout ? outOfCheckout(checkout, path) : path);
  try {
    if (output === 'problems') {
      const base = source.scope === 'global' ? source.base : (worktree ?? source.base);
      const folder = resolve(
        source.scope === 'global' && !hook.cwd ? event.context.workspaceFolder : base,
        await variables.render(cwd),
      );
      const problems = readProblems(outcome.output).map((problem) => ({
        ...problem,
        file: lasting(spelledAsIn(event.context.workspaceFolder, resolve(folder, problem.file))),
      }));
      return { ...outcome, problems };
    }
    if (outcome.output === '') return outcome;
    const file = lasting(resolve(source.base, await variables.render(output.file)));
    await mkdir(dirname(file), { recursive: true });
    await engine.call('editing', file, 'begun');
    await appendFile(file, outcome.output.endsWith('\n') ? outcome.output : `${outcome.output}\n`);
    engine.tell('editing', file, 'changed');
    return outcome;
  } catch (error) {
    if (outcome.status !== 'succeeded') return outcome;
    const reason = `The output could not be delivered: ${messageOf(error)}. Check "output".`;
    return { ...outcome, status: 'failed', code: 'OUTPUT_FAILED', reason, isPermanent: true };
  }
}
