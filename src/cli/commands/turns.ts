import type { Command } from 'commander';
import { CodedError } from '../../base/codes';
import { stateRoot } from '../../base/state-folder';
import { reviewOf } from '../../changes/turns/turn-review';
import { Store } from '../../changes/store/store';
import { findTurn, listTurns } from '../../changes/turns/read-turns';
import { redactDetails, redactTurn } from '../../changes/turns/redact-turn';
import { TurnLog } from '../../changes/store/turn-log';
import { findWorkspace } from '../../config/find-workspace';
import type { TurnFilter } from '../../model/runs/turn';
import { flagsOf, type Flags } from '../flags';
import { filled, parseLimit, withSinceFlag } from '../history-flags';
import { presentRedaction } from '../present-redaction';
import { printJson } from '../print';
import { printRefMoves } from '../print-refs';
import { printTurn, printTurnList } from '../print-turns';

const ROWS = 20;

export function defineTurns(program: Command): void {
  const command = program
    .command('turns [id]')
    .description("list the agents' turns, oldest first; or show one, by the start of its id")
    .option('--json', 'print the turns, as an array')
    .option('--session <id>', "only this session's turns, by the start of its id", filled)
    .option('--limit <count>', `only the latest (default: ${ROWS}; with --json, all)`, parseLimit);
  withSinceFlag(command).action(async (id: string | undefined, filter: TurnFilter) => {
    const flags = flagsOf(command);
    const workspace = findWorkspace(flags.workspace);
    const store = Store.of(stateRoot(), workspace);
    if (id === undefined) return list(store, workspace, filter, flags);
    if ((filter.session ?? filter.since ?? filter.limit) !== undefined)
      throw new CodedError('USAGE', "Give either a turn's id, or --session, --since and --limit.");
    return show(store, workspace, id, flags);
  });
}

async function list(
  store: Store,
  workspace: string,
  filter: TurnFilter,
  flags: Flags,
): Promise<void> {
  const limit = filter.limit ?? (flags.json ? Infinity : ROWS);
  const found = await listTurns(store, workspace, { ...filter, limit: limit + 1 });
  const redact = await presentRedaction(flags, workspace);
  const turns = found.slice(-limit).map((turn) => redactTurn(turn, redact));
  if (flags.json) printJson(turns);
  else if (turns.length > 0) printTurnList(turns);
  else console.log(whyNone(TurnLog.allIn(store).length));
  if (filter.limit === undefined && found.length > limit)
    console.error(`\nThese are the latest ${ROWS} turns. --limit shows more.`);
}

function whyNone(count: number): string {
  if (count > 0) return `None of the ${count} turn(s) matches.`;
  return 'No turns yet in this folder. They are kept once "agent-hooks install" has\nconnected an agent, unless a hook file has "keepTurns": false.';
}

async function show(store: Store, workspace: string, start: string, flags: Flags): Promise<void> {
  const [log, ...more] = TurnLog.allIn(store).filter(({ id }) => id.startsWith(start));
  if (log && (more.length > 0 || start === ''))
    throw new CodedError(
      'USAGE',
      `The ids of ${more.length + 1} turn(s) start with "${start}". Give more of one.`,
    );
  const turn = log && (await findTurn(store, workspace, log.id));
  if (!turn)
    throw new CodedError(
      'USAGE',
      `No turn's id starts with "${start}". "agent-hooks turns" lists them.`,
    );
  const redact = await presentRedaction(flags, workspace);
  const redacted = redactDetails(turn, redact);
  if (flags.json) {
    printJson([redacted]);
    return;
  }
  printTurn(redacted, await reviewOf(store, workspace, turn.id).changes(), redact);
  await printRefMoves(workspace, turn.refs, redact);
}
