// What `${diff}` stands for, where no call or turn was recorded.
import { messageOf } from '../../src/base/codes';
import { LIMITS } from '../../src/base/limits';
import {
  commitDiff,
  diffFrom,
  stagedDiff,
  workingDiff,
  type PatchOptions,
} from '../../src/git/diff';
import { GitOutputTooLarge } from '../../src/git/git';
import { pushedDiff } from '../../src/git/push';
import { fileOf, type HookEvent } from '../../src/model/events/event';
import { StepFailure } from '../step';

const BINARY = /^Binary files .* differ$/m;
const EACH_FILE = /^(?=diff --(?:git|cc|combined) )/m;
/** A longer text that git is told to leave out of diffs is most likely a lock file, or minified. */
const MAX_REVEALED = 100_000;

/** Undefined if it is too large for a prompt. */
export async function diffOfEvent(
  event: HookEvent,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    return await ask(event, { signal, maxBytes: LIMITS.promptBytes });
  } catch (error) {
    if (error instanceof GitOutputTooLarge) return undefined;
    throw new StepFailure(`\${diff} is not available. ${messageOf(error)}`, { code: 'GIT_FAILED' });
  }
}

/** An attribute or a single NUL makes git call a script binary. This shows such files, as far as they read as text. */
export async function withHiddenText(
  diff: string,
  event: HookEvent,
  signal: AbortSignal,
): Promise<string> {
  if (!BINARY.test(diff)) return diff;
  const files = diff.split(EACH_FILE);
  const asText = (await ask(event, { signal, isAllText: true }).catch(() => '')).split(EACH_FILE);
  const readsAsText = (text: string): boolean =>
    text.length <= MAX_REVEALED &&
    20 * (text.match(/[^\P{Cc}\s]|\uFFFD|\\x[89a-f]/giu)?.length ?? 0) < text.length;
  return files
    .map((file, at) => {
      const text = asText.length === files.length ? asText[at] : undefined;
      return BINARY.test(file) && text !== undefined && readsAsText(text)
        ? text.replaceAll('\0', '\\0')
        : file;
    })
    .join('');
}

function ask(event: HookEvent, options: PatchOptions): Promise<string> {
  if ('refs' in event) return pushedDiff(event.repository_root, event, options);
  if ('diff_from' in event && event.diff_from !== undefined)
    return diffFrom(event.repository_root, event.diff_from, options);
  if ('repository_root' in event && !('commit_hash' in event))
    return stagedDiff(event.repository_root, { ...options, indexFile: event.index_file });
  return event.hook_event_name === 'GitCommit'
    ? commitDiff(event.repository_root, event.commit_hash, options)
    : workingDiff(event.context.workspaceFolder, fileOf(event), options);
}
