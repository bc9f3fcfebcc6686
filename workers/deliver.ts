import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../src/base/codes';
import type { Link } from '../src/base/rpc';
import type { AttemptPlan, EngineSide } from '../src/model/contracts/engine-worker';
import { outOfCheckout } from '../src/model/runs/checkout';
import type { Outcome } from '../src/model/runs/live-run';
import { Variables } from './variables';

/** Appends an attempt's redacted output to the file that the hook's `output` names, if any. */
export async function deliver(
  outcome: Outcome,
  { hook, event, files, checkout }: AttemptPlan,
  engine: Link<EngineSide>,
  signal: AbortSignal,
): Promise<Outcome> {
  const { output, source } = hook;
  if (typeof output === 'string' || outcome.status === 'skipped' || outcome.output === '')
    return outcome;
  const variables = new Variables(event, signal, files);
  const lasting = (path: string): string => (checkout ? outOfCheckout(checkout, path) : path);
  try {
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
