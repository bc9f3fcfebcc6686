import type { Command } from 'commander';
import type { FileNote } from '../../model/runs/changes';
import { printable } from '../../model/runs/log';
import { diffOfRun } from '../../changes/diff/diffs';
import { ChosenRun } from '../chosen-run';
import { flagsOf, withFileFlag } from '../flags';

export function defineDiff(program: Command): void {
  const command = program
    .command('diff <id>')
    .description('print what a run or a turn changed, as a redacted unified diff')
    .option('--doubtful', 'print instead the changes that someone else may have made');
  withFileFlag(command, 'only this file or folder; may be given several times');
  command.action(async (start: string, { doubtful }: { doubtful?: boolean }) => {
    const flags = flagsOf(command);
    const run = await ChosenRun.named(start, flags);
    const paths = run.filesAt(flags.file);
    // In a pipe it stays a patch that applies.
    for await (const diff of diffOfRun(run.review, { paths, doubtful }, run.redact))
      process.stdout.write(process.stdout.isTTY ? printable(diff.replaceAll('\r\n', '\n')) : diff);
    const notes = (key: 'doubt' | 'notKept'): FileNote[] =>
      run.changes.files.flatMap(({ path, [key]: reason }) =>
        reason === undefined || paths?.includes(path) === false ? [] : { path, reason },
      );
    run.printNotes(
      `Changes that may not be the ${run.noun}'s, which --doubtful prints:`,
      notes('doubt'),
    );
    run.printNotes('Changes of which no copy was kept:', notes('notKept'));
    run.printRemark();
  });
}
