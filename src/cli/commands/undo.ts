import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { errorOf } from '../../base/codes';
import { isUnlisted } from '../../changes/store/kept-run';
import { findTurn } from '../../changes/turns/read-turns';
import { undo as undoChanges } from '../../changes/undo/undo';
import type { FileNote, UndoRequest } from '../../model/runs/changes';
import { ChosenRun } from '../chosen-run';
import { EXIT } from '../exit';
import { flagsOf, withFileFlag } from '../flags';
import { printRefMoves } from '../print-refs';

interface UndoFlags {
  doubtful?: boolean;
  andLater?: boolean;
}

const WORDS = {
  undo: {
    does: "take a run's or a turn's changes back, and keep all other work",
    done: 'undone',
    did: 'Undid',
  },
  redo: { does: "put a run's or a turn's undone changes back", done: 'redone', did: 'Redid' },
};

export function defineUndo(program: Command): void {
  for (const direction of ['undo', 'redo'] as const) {
    const command = program.command(`${direction} <id>`).description(WORDS[direction].does);
    withFileFlag(command, 'only this file or folder; may be given several times');
    command.option('--and-later', 'for a turn: the later turns of its session too');
    if (direction === 'undo')
      command.option(
        '--doubtful',
        'also the changes that someone else may have made, without asking',
      );
    command.action(async (start: string, { doubtful, andLater }: UndoFlags) => {
      const flags = flagsOf(command);
      const run = await ChosenRun.named(start, flags, andLater);
      const paths = run.filesAt(flags.file);
      const withDoubtful = direction === 'undo' && (doubtful ?? (await agrees(run, paths)));
      await carryOut(run, { direction, paths, withDoubtful, andLater });
    });
  }
}

async function carryOut(run: ChosenRun, request: UndoRequest): Promise<void> {
  const { files, problem } = run.changes;
  const { done, did } = WORDS[request.direction];
  const result = await undoChanges(run.review, request);
  if ('unavailable' in result)
    throw errorOf({ ...result.unavailable, reason: run.redact(result.unavailable.reason) });
  if ('clashes' in result) {
    const hasLater = !request.andLater && (run.turns[0]?.later.length ?? 0) > 0;
    const later = hasLater ? ` If that work is a later turn's, add --and-later.` : '';
    const heading = `CANNOT_UNDO Nothing was ${done}, as these files clash with other work. Choose the others with --file, or go by "agent-hooks diff" by hand.${later}`;
    run.printNotes(heading, result.clashes);
    process.exitCode = EXIT.failed;
    return;
  }
  const { written, left } = result;
  const doubts = new Set(files.map(({ path, doubt }) => `${path}\0${doubt}`));
  const isInDoubt = ({ path, reason }: FileNote): boolean => doubts.has(`${path}\0${reason}`);
  const failed = left.filter((note) => !isInDoubt(note));
  const partly = new Set(left.map(({ path }) => path));
  for (const path of written.filter((each) => !isUnlisted(each)))
    console.log(`${did} ${partly.has(path) ? 'a part of ' : ''}${run.nameOf(path)}`);
  run.printNotes(
    `Not ${done}, as someone else may have made these changes. "diff --doubtful" prints them, and "undo --doubtful" takes them back too.`,
    left.filter(isInDoubt),
  );
  run.printNotes(`CANNOT_UNDO These files were not ${done}.`, failed);
  run.printRemark();
  if (problem !== undefined || failed.length > 0 || (written.length === 0 && left.length > 0))
    process.exitCode = EXIT.failed;
  else if (written.length === 0 && files.length > 0)
    console.log(`There was nothing left to ${request.direction}.`);
  if (request.direction === 'undo' && !request.paths) await printRefs(run);
}

/** The latest turn's come first, as each goes back to where the one before it ended. */
async function printRefs({ workspace, turns, redact }: ChosenRun): Promise<void> {
  const found = await Promise.all(turns.map(({ store, id }) => findTurn(store, workspace, id)));
  await printRefMoves(
    workspace,
    found.reverse().flatMap((turn) => turn?.refs ?? []),
    redact,
  );
}

/** Only a person at a terminal can be asked. */
async function agrees(run: ChosenRun, paths: string[] | undefined): Promise<boolean> {
  const doubts = run.changes.files.flatMap(({ path, doubt, isUndone, notKept }) => {
    const isOpen = !isUndone && notKept === undefined && (paths?.includes(path) ?? true);
    return isOpen && doubt !== undefined ? { path, reason: doubt } : [];
  });
  if (doubts.length === 0 || !process.stdin.isTTY || !process.stderr.isTTY) return false;
  run.printNotes('Someone else may have made changes to these files.', doubts);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.once('close', () => process.exit(EXIT.interrupted));
  const answer = await terminal.question('Undo those changes too? [y/N] ');
  terminal.removeAllListeners('close').close();
  return /^y(?:es)?$/i.test(answer.trim());
}
