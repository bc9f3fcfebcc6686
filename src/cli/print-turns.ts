import { relativePosix } from '../base/paths';
import { listFew, shortened } from '../base/text';
import type { RunChanges } from '../model/runs/changes';
import { oneLine } from '../model/runs/row';
import type { Turn, TurnCall, TurnDetails } from '../model/runs/turn';
import { counted } from '../model/stats/words';
import { widthOf, wrapped } from './print';
import { shortIdsOf } from './print-runs';

const NO_PROMPT = '(no prompt was reported)';
const MAX_CALL_FILES = 10;

/** Three lines for each, as a table would leave no room for the prompt. */
export function printTurnList(turns: Turn[]): void {
  const ids = shortIdsOf(turns.map(({ id }) => id));
  const sessions = shortIdsOf(turns.map(({ session }) => session));
  const room = widthOf(process.stdout) - 2;
  const blocks = turns.map((turn) => {
    const who = oneLine(`${turn.agent} ${sessions.get(turn.session) ?? ''}`);
    const marks = [turn.state !== 'stopped' && turn.state, undoStateOf(turn)];
    const calls = `${callsOf(turn)}; `;
    return [
      [ids.get(turn.id), timeOf(turn.startedAt), who, marks.filter(Boolean).join(', ')]
        .join('  ')
        .trimEnd(),
      `  ${shortened(turn.prompt ? `> ${oneLine(turn.prompt)}` : NO_PROMPT, room)}`,
      `  ${calls}${summaryOfFiles(turn, room - calls.length)}`,
    ].join('\n');
  });
  console.log(blocks.join('\n\n'));
}

/** The turn is redacted, and its `changes` are not yet. */
export function printTurn(
  turn: TurnDetails,
  changes: RunChanges,
  redact: (text: string) => string,
): void {
  const nameOf = (path: string): string => nameIn(turn, redact(path));
  const { state, startedAt, endedAt } = turn;
  const end = endedAt === undefined ? '' : ` at ${timeOf(endedAt)}`;
  const fields = {
    Turn: turn.id,
    Agent: `${turn.agent}, session ${turn.session}`,
    Started: timeOf(startedAt),
    State:
      state === 'open' ? 'open: under way, or its agent never said that it stopped' : state + end,
    Prompt: turn.prompt || NO_PROMPT,
    Warning: turn.cannotUndo,
  };
  for (const [name, text] of Object.entries(fields))
    if (text !== undefined) console.log(wrapped(name.padEnd(9), oneLine(text)));

  console.log(`\n${callsOf(turn)}${turn.calls > 0 ? ':' : '.'}`);
  const digits = String(turn.calls).length;
  for (const [index, call] of turn.callList.entries()) {
    const lead = `  ${String(index + 1).padStart(digits)}. `;
    console.log(wrapped(lead, oneLine([call.tool, argumentOf(call, turn)].join(' '))));
    // The bar is further left than an agent's text can begin, so that none can pass for one of these.
    for (const [label, text] of notesOf(call, turn))
      console.log(wrapped(`${' '.repeat(digits + 2)}| ${label}: `, text));
  }

  if ('unavailable' in changes) {
    console.log(`\n${wrapped('', oneLine(redact(changes.unavailable.reason)))}`);
    return;
  }
  const { files } = changes;
  console.log(files.length > 0 ? `\n${counted(files.length, 'file')}:` : '\nIt changed no file.');
  for (const { path, kind, isUndone, doubt, notKept } of files) {
    console.log(`  ${kind}  ${nameOf(path)}${isUndone ? ' (undone)' : ''}`);
    for (const [label, text] of Object.entries({ doubtful: doubt, 'not kept': notKept }))
      if (text !== undefined) console.log(wrapped(`  | ${label}: `, oneLine(redact(text))));
  }
}

function argumentOf({ toolInput = {} }: TurnCall, { workspaceFolder }: Turn): string {
  const [name = '', text = ''] = Object.entries(toolInput)[0] ?? [];
  const isPath = name.endsWith('path') && String(text).startsWith(workspaceFolder);
  return isPath ? relativePosix(workspaceFolder, String(text)) : String(text);
}

function notesOf(call: TurnCall, turn: Turn): [label: string, text: string][] {
  const { decision, reason = '', changedFiles } = call;
  const gates = call.gates.map(
    ({ hook, state }) => `${hook} ${state === 'blocked' && decision === 'ask' ? 'asked' : state}`,
  );
  const names = changedFiles.map((path) => nameIn(turn, path));
  const notes: [string, string][] = [
    ['gates', oneLine(gates.join(', '))],
    [
      decision === 'ask' ? 'asked' : 'blocked',
      decision ? oneLine(reason) || 'no reason given' : '',
    ],
    ['changed', listFew(names, MAX_CALL_FILES)],
  ];
  return notes.filter(([, text]) => text !== '');
}

function callsOf({ calls, blocked }: Turn): string {
  return counted(calls, 'call') + (blocked > 0 ? `, ${blocked} blocked` : '');
}

function undoStateOf({ isUndone, cannotUndo }: Turn): string | undefined {
  return isUndone ? 'undone' : cannotUndo && 'not all kept';
}

/** Names as many as fit. */
function summaryOfFiles(turn: Turn, room: number): string {
  const { changedFiles, doubtfulFiles } = turn;
  const doubts = doubtfulFiles ? `; ${doubtfulFiles.length} doubtful` : '';
  const names = changedFiles.map((path) => nameIn(turn, path));
  if (names.length === 0) return `changed no file${doubts}`;
  const lists = [6, 5, 4, 3, 2, 1].map((most) => `changed ${listFew(names, most)}${doubts}`);
  const count = `changed ${counted(names.length, 'file')}${doubts}`;
  return lists.find(({ length }) => length <= room) ?? count;
}

function nameIn({ workspaceFolder }: Turn, path: string): string {
  return oneLine(relativePosix(workspaceFolder, path));
}

/** In local time, and in a form that `--since` takes. */
function timeOf(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace('T', ' ');
}
