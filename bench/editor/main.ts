// `npm run bench:editor`: the installed package in a real VS Code.
import { buildDriver, chooseEditor } from '../../scripts/editors';
import { messageOf } from '../../src/base/codes';
import type { Start, StartPair } from '../../src/cli/bench/budgets';
import { CLI } from '../headless/programs';
import { parseOptions, type BenchOptions } from '../options';
import { report, type Measure } from '../report';
import { inScratch } from '../scratch';
import { budgetWorkload, OTHER_FILE, targetedMeasures } from '../workload';
import { changedSettings, departures } from './departures';
import { launch, type Setup } from './launch';
import { saveMeasures, type SaveSamples } from './save-measures';

/** For each of `--samples`. */
const ROUNDS = { saves: 5, payloads: 3 };

const GROUPS = { budgets: measureBudgets, saves: measureSaves, payloads: measurePayloads };

async function main(): Promise<void> {
  const defaults = { samples: 3, out: 'build/bench-editor' };
  const options = parseOptions('bench:editor', defaults, Object.keys(GROUPS));
  const editor = await chooseEditor();
  const changed = changedSettings(editor.name, options.workers);
  const setup = {
    editor,
    driver: await buildDriver('bench/editor/driver.ts', 'bench-driver'),
    settings: Object.fromEntries(changed.map(({ key, value }) => [key, value])),
  };
  const measures: Measure[] = [];
  for (const [name, measure] of Object.entries(GROUPS)) {
    if (options.only?.includes(name) ?? true) measures.push(...(await measure(setup, options)));
  }
  report(`In ${editor.name}`, measures, options, departures(editor.name, changed));
}

async function measureBudgets(setup: Setup, options: BenchOptions): Promise<Measure[]> {
  const { hooks, file } = await budgetWorkload(options);
  const pairs: StartPair[] = [];
  while (pairs.length < options.samples) {
    await inScratch(async (scratch) => {
      for (const name of [file, OTHER_FILE]) scratch.write(name, '');
      scratch.writeHooks(hooks);
      scratch.commitAll();
      const start = async (): Promise<Start> => {
        const result = await launch(setup, scratch, { kind: 'start', root: scratch.root, file });
        if ('start' in result) return result.start;
        throw new Error('The driver timed no start.');
      };
      pairs.push([await start(), await start()]);
    });
  }
  return targetedMeasures(pairs, options, {
    'first-start': 400,
    'later-start': 400,
    'enqueued-cold': 500,
  });
}

async function measureSaves(setup: Setup, { samples }: BenchOptions): Promise<Measure[]> {
  const batches: SaveSamples[] = [];
  for (let rounds = ROUNDS.saves * samples; rounds > 0;) {
    const result = await inScratch((scratch) =>
      launch(setup, scratch, { kind: 'saves', root: scratch.root, rounds }),
    );
    if (!('saves' in result)) throw new Error('The driver timed no save.');
    batches.push(result.saves);
    rounds -= result.saves.stalls.ours.length;
  }
  return saveMeasures(batches);
}

async function measurePayloads(setup: Setup, { samples }: BenchOptions): Promise<Measure[]> {
  const [rounds, client] = [ROUNDS.payloads * samples, [process.execPath, CLI]];
  const result = await inScratch((scratch) =>
    launch(setup, scratch, { kind: 'payloads', root: scratch.root, rounds, client }),
  );
  return 'measures' in result ? result.measures : [];
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 2;
});
