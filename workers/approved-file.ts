import { resolve } from 'node:path';
import { readHashed } from '../src/base/content-hash';
import { LIMITS } from '../src/base/limits';
import { decodeText } from '../src/base/text';
import { HELD } from '../src/model/hooks/held';
import type { ActionOf } from '../src/model/hooks/actions';
import { approvedPathOf } from './approved-code';
import { StepFailure, type StepRun } from './step';

/**
 * A module or a prompt file is read when its step begins, and git may have replaced it before the host has
 * noticed. Resolves with the approved bytes that it holds now, or with nothing if it needs no approval.
 */
export async function requireApproved(path: string, run: StepRun): Promise<Buffer | undefined> {
  const { approvedFiles, hook } = run.plan;
  if (!hook.background || hook.source.scope === 'global' || !approvedFiles) return undefined;
  const bytes = await readApproved(path, run);
  if (bytes) return bytes;
  throw new StepFailure(
    `${path} does not exist, or cannot be read. Check "module" or "promptFile".`,
  );
}

/** The same for a hook's scripts and imports, but for one that is `checked`. A missing one cannot run. */
export async function requireApprovedCode(run: StepRun, checked?: string): Promise<void> {
  const paths = [...(run.plan.approvedFiles?.keys() ?? [])].filter((path) => path !== checked);
  await Promise.all(paths.map((path) => readApproved(path, run)));
}

/** Resolves with nothing if the file cannot be read. */
async function readApproved(path: string, run: StepRun): Promise<Buffer | undefined> {
  let approved = run.plan.approvedFiles?.get(path);
  let asked: string | undefined;
  for (;;) {
    const file = await readHashed(path);
    if (!file || file.hash === approved) return file?.bytes;
    if (file.hash === asked) throw new StepFailure(HELD.reason, { code: HELD.code, isSkip: true });
    asked = file.hash;
    if (await run.engine.call('isApproved', path, asked)) approved = asked;
  }
}

/** The action with the very text that was approved. A file that is unfit to send is left to its reader. */
export async function withApprovedPrompt(
  action: ActionOf<'prompt'>,
  run: StepRun,
): Promise<ActionOf<'prompt'>> {
  if (action.promptFile === undefined) return action;
  const { base, code } = run.processOptions;
  const path = resolve(base, action.promptFile);
  if (code) return { ...action, promptFile: approvedPathOf(path, { base, code }) ?? path };
  const bytes = await requireApproved(path, run);
  const isFit = bytes && bytes.length <= LIMITS.promptBytes;
  return { ...action, prompt: isFit ? decodeText(bytes).text : undefined };
}
