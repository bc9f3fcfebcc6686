import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { requireHook, runNow } from '../../src/host/run-now';
import type { BenchOptions } from '../options';
import type { Measure } from '../report';
import { inScratch, type Scratch } from '../scratch';
import { timed } from '../timing';
import { measureTurns } from './turns';

const FILES = 50_000;
const UNCOMMITTED = 20;
/** git reads a file again for as long as it is no older than the index. */
const AGE_MS = 2100;

/** The same command with and without `access`, from the event to the record. Turns are measured in the same repository. */
export function measureSnapshot(options: BenchOptions): Promise<Measure[]> {
  const { workers } = options;
  return inScratch(async (scratch) => {
    for (let n = 0; n < FILES; n++) scratch.write(nameOf(n), `export const n = ${n};\n`);
    await setTimeout(AGE_MS);
    scratch.run('git', ['-c', 'core.looseCompression=0', 'add', '.']);
    const quietly = ['user.name=Bench', 'user.email=bench@example.com', 'gc.auto=0'];
    scratch.run('git', [...quietly.flatMap((setting) => ['-c', setting]), 'commit', '-qm', 'All']);
    for (let n = 0; n < UNCOMMITTED; n++) scratch.write(nameOf(n), 'not committed\n');
    const inGit = await timeAdded(scratch, workers, 15);
    const turns = await measureTurns(scratch, options, nameOf);
    rmSync(join(scratch.folder, '.git'), { recursive: true });
    const without = await timeAdded(scratch, workers, 4);
    const measure = (what: string, samples: number[]): Measure => ({
      name: `Keeping a run's changes, ${FILES} files ${what}`,
      unit: 'ms',
      samples,
    });
    return [
      { ...measure('in git', inGit), target: { atMost: 300 } },
      measure('and no git, first run', without.slice(0, 1)),
      measure('and no git, later runs', without.slice(1)),
      ...turns,
    ];
  });
}

function timeAdded(
  scratch: Scratch,
  workers: BenchOptions['workers'],
  rounds: number,
): Promise<number[]> {
  const command = [process.execPath, '-e', `fs.appendFileSync('${nameOf(FILES - 1)}', 'x')`];
  const hooks = [
    { id: 'plain', trigger: 'Manual', command },
    { id: 'kept', trigger: 'Manual', command, access: 'edit' },
  ];
  return scratch.withHost({ hooks }, workers, async (host) => {
    let changed: string[] | undefined;
    host.onDidFinishRun((record) => (changed = record.changedFiles));
    const run = (id: string): Promise<number> =>
      timed(async () => {
        await runNow(host, requireHook(host.loadedHooks, id), { folder: scratch.folder });
        await host.idle();
        if (id === 'kept' && changed?.length !== 1) throw new Error('The change was not found.');
      });
    await run('plain');
    const samples: number[] = [];
    while (samples.length < rounds) samples.push((await run('kept')) - (await run('plain')));
    return samples;
  });
}

function nameOf(n: number): string {
  return `src/${n % 50}/${n % 2500}/file-${n}.ts`;
}
