// Finds `agent-hooks approve` in a call, by whatever name or wrapper it is started.
import { basename, dirname, join } from 'node:path';
import { statOfTarget } from '../base/file-stats';
import { realPath } from '../base/paths';
import { isComputed, pathAt } from '../shell/computed';
import type { Command } from '../shell/reading';
import type { Objection } from './objection';

const OUR_PROGRAM = /(?:^|[\\/:])agent-?hooks(?:@[^\\/]*|\.(?:cmd|exe|ps1|bat))?$/i;
/** The package's two entry points, which lie beside `dispatch.js`. */
const OUR_SCRIPT = /^(?:cli|commands)(?:\.js)?$/i;
/** Their arguments are text, such as a commit message or a pattern. Those that git starts are read as commands of their own. */
const TAKES_TEXT =
  /^(?:echo|printf|[ef]?grep|rg|ag|ack|git|gh|glab|sed|awk|jq|cat|man|ls|which|type|curl|test|\[\[?)$/;

export function approvalsIn(commands: Command[]): Objection[] {
  const isNamed = commands.some(({ args }) => args.some((word) => OUR_PROGRAM.test(word)));
  return commands.flatMap((command): Objection[] => {
    const verb = verbOf(command, isNamed);
    if (verb === undefined || !(verb === 'approve' || isComputed(verb))) return [];
    const harm = 'would approve changes to the hooks, which only a person may do';
    const instead = 'Ask the user to review them, by running "agent-hooks approve" themselves.';
    return [{ command, harm, instead, isDoubtful: verb !== 'approve' }];
  });
}

/** `isNamed` says that the call names our program somewhere, as `$(which agent-hooks)` does. */
function verbOf({ program, name, args, cwd }: Command, isNamed: boolean): string | undefined {
  if (TAKES_TEXT.test(program)) return undefined;
  // A wrapper that we do not know may take the whole line as one word.
  const lines = args.map((word) => word.split(/\s+/)).filter((words) => words.length > 1);
  const verbs = [[name, ...args], ...lines].flatMap((words, line) => {
    const last = words.lastIndexOf('approve');
    const isUs = (word: string, index: number): boolean =>
      OUR_PROGRAM.test(word) ||
      (index < last && ((isNamed && isComputed(word)) || isOurFile(pathAt(cwd, word))));
    const at = words.slice(0, 20).findIndex(isUs);
    const rest = at < 0 ? [] : words.slice(at + 1);
    const verb = rest.find(
      (word, index) => !word.startsWith('-') && rest[index - 1] !== '--workspace',
    );
    // As an argument, the name may be a folder's, and what follows it is then no verb.
    return verb === 'approve' || (line === 0 && at === 0) ? (verb ?? []) : [];
  });
  return verbs.includes('approve') ? 'approve' : verbs[0];
}

/** A script that cannot be looked at counts by its name. */
function isOurFile(path: string): boolean {
  if (isComputed(path) || !statOfTarget(path))
    return /^(?:cli|commands)\.js$/i.test(basename(path));
  const real = realPath(path);
  return (
    OUR_PROGRAM.test(real) ||
    (OUR_SCRIPT.test(basename(real)) &&
      statOfTarget(join(dirname(real), 'dispatch.js')) !== undefined)
  );
}
