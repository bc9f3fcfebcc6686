import type { Command } from 'commander';
import { suggest } from '../../base/suggest';
import { findWorkspace } from '../../config/find-workspace';
import { matchesFilter, type RunFilter } from '../../model/runs/filter';
import { printable } from '../../model/runs/log';
import type { RunRecord } from '../../model/runs/record';
import { flagsOf } from '../flags';
import { parseLimit, withFilterFlags, type FilterFlags } from '../history-flags';
import { printJson } from '../print';
import { printRun, printRunTable } from '../print-runs';
import { readRuns } from '../read-history';

const ROWS = 30;

type HistoryFlags = FilterFlags & { limit?: number };

export function defineHistory(program: Command): void {
  const command = program
    .command('history [run]')
    .description('show past runs, oldest first; or one run in full, by the start of its id')
    .option('--json', 'print the run records, as an array')
    .option(
      '--limit <count>',
      `only the latest runs (default: ${ROWS}; with --json, all)`,
      parseLimit,
    );
  withFilterFlags(command).action(async (id: string | undefined, flags: HistoryFlags) => {
    const { json, workspace } = flagsOf(command);
    const all = await readRuns(findWorkspace(workspace), id);
    const filter = { ...flags, text: flags.grep };
    const matching = all.filter((record) => matchesFilter(record, filter));
    const records = matching.slice(-(flags.limit ?? (json ? Infinity : ROWS)));
    if (json) printJson(records);
    else if (records.length === 0) console.log(whyNone(all, filter));
    else if (id !== undefined) records.forEach(printRun);
    else printRunTable(records, all);
    if (flags.limit === undefined && records.length < matching.length)
      console.error(`These are the latest ${ROWS} of ${matching.length} runs. --limit shows more.`);
  });
}

function whyNone(all: RunRecord[], { hook = [] }: RunFilter): string {
  if (all.length === 0) return 'No runs yet.';
  const known = [...new Set(all.map((record) => record.hook))];
  const unknown = hook.find((id) => !known.includes(id));
  if (unknown === undefined) return `None of the ${all.length} run(s) matches.`;
  return printable(`The history has no run of a hook "${unknown}". ${suggest(unknown, known)}`);
}
