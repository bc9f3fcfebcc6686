import { Refs } from '../changes/turns/refs';
import { printable } from '../model/runs/log';
import { oneLine } from '../model/runs/row';
import type { RefMove } from '../model/runs/turn';
import { wrapped } from './print';

const BRANCH = 'refs/heads/';

/**
 * Prints the commands for the moves that still stand, each on one line so that it can be copied. One that
 * would take back more than the turn did comes with a warning.
 */
export async function printRefMoves(
  workspace: string,
  moves: RefMove[],
  redact: (text: string) => string,
): Promise<void> {
  if (moves.length === 0) return;
  const values = (await new Refs(workspace).now()) ?? [];
  // What each will be once the commands before it have run.
  const refs = new Map<string, string | undefined>();
  for (const [name, value] of values) refs.set(name.replace(BRANCH, ''), value.replace(BRANCH, ''));
  const lines = moves.flatMap((move) => {
    const { name, from, to, command } = move;
    const hash = from ?? to;
    const key = command.startsWith('git stash') ? `stash ${hash}` : name;
    const now = key === name ? refs.get(key) : refs.get(key) && hash;
    const said = redact(describe(move));
    if (now === from) return comment(`${said} That is put back already.`);
    const needsHead = /^git (?:reset|update-ref -d)/.test(command);
    if (needsHead && refs.get('HEAD') !== name)
      return comment(`${said} Switch to that branch, and ask again for the command.`);
    refs.set(key, from);
    const warning = now === to ? '' : ' It has moved since, and this takes that back too.';
    return [comment(said + warning), `  ${oneLine(redact(command))}`];
  });
  const hasCommands = lines.length > moves.length;
  const advice = hasCommands ? 'To put git back too, run these in order:' : 'In git:';
  console.log(`\nUndo changes only files. ${advice}`);
  console.log(lines.join('\n'));
}

function comment(text: string): string {
  return wrapped('  # ', printable(text)).replaceAll('\n    ', '\n  # ');
}

function describe({ name, from, to, command }: RefMove): string {
  if (command.startsWith('git stash'))
    return `The stash ${from === undefined ? 'got' : 'lost'} the entry ${short(from ?? to)}.`;
  if (from === undefined) return `The branch ${name} was made.`;
  if (to === undefined) return `The branch ${name} was deleted.`;
  return `${name} was moved from ${short(from)} to ${short(to)}.`;
}

function short(value = ''): string {
  return /^[\da-f]{40,}$/.test(value) ? value.slice(0, 8) : value;
}
