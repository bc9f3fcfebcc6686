// Gives the hooks on PostToolUse and Stop what the call or the turn has changed.
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../base/codes';
import { LIMITS } from '../../base/limits';
import { spelledAsIn } from '../../base/paths';
import { filesOfAll } from '../../changes/store/join-changes';
import type { KeptFile } from '../../changes/store/kept-run';
import { diffOfFiles } from '../../changes/diff/diffs';
import type { Store } from '../../changes/store/store';
import type { HookEvent } from '../../model/events/event';
import { withRecorded } from '../../model/events/recorded';
import type { Hook } from '../../model/hooks/hook';
import type { Turns } from '../turns/turns';

interface ChangeSources {
  turns: Turns;
  storeOf(folder: string): Store;
  redact(text: string): string;
}

/** `hooks` are those that may run on the event. A built-in guard needs no changes, so none are waited for. */
export async function addChanges(
  event: HookEvent,
  hooks: Hook[],
  sources: ChangeSources,
): Promise<HookEvent> {
  const changes = hooks.some(({ guard }) => !guard) && (await sources.turns.changedBy(event));
  if (!changes) return event;
  const files = filesOfAll([{ files: changes }]);
  const pathsOf = (areGone: boolean): string[] =>
    files
      .filter(({ edits }) => (edits.at(-1)?.after === null) === areGone)
      .map(({ path }) => spelledAsIn(sources.turns.folderOf(event), path));
  const diff = hooks.some(mayUseDiff) ? await diffOf(event, files, sources) : undefined;
  return withRecorded(event, { written: pathsOf(false), removed: pathsOf(true), diff });
}

/** A prompt file is read only when its step runs. */
function mayUseDiff({ steps, judge }: Hook): boolean {
  return (
    judge || steps.some((step) => 'promptFile' in step || JSON.stringify(step).includes('${diff}'))
  );
}

/** It is made now, since a background hook may start after later calls have changed the same files. */
async function diffOf(
  event: HookEvent,
  files: KeptFile[],
  sources: ChangeSources,
): Promise<string> {
  const folder = sources.turns.folderOf(event);
  let diff = '';
  try {
    const store = sources.storeOf(folder);
    for (const piece of diffOfFiles(store, folder, files, (text) => sources.redact(text))) {
      diff += piece;
      if (diff.length > LIMITS.promptBytes)
        return '[The diff is too large to send: a prompt is limited to 1 MB]';
      // The engine must go on answering its other callers.
      await setImmediate();
    }
    return diff;
  } catch (error) {
    return sources.redact(`[The diff is not available. ${messageOf(error)}]`);
  }
}
