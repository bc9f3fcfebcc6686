import { readFileSync } from 'node:fs';
import { findProgram } from '../../src/base/find-program';
import type { BenchOptions } from '../options';
import { ratio, type Measure } from '../report';
import { inScratch, type Scratch } from '../scratch';
import { rotated, timed } from '../timing';
import { CLI, whileWatching } from './programs';

/** The gate leaves a mark, so that a tool that skipped it cannot win. */
const GATE = 'printf x >> .git/gated';

/** A whole `git commit` of one file, through one gate that takes no time. */
export function measurePreCommit({ workers }: BenchOptions): Promise<Measure[]> {
  return inScratch(async (scratch) => {
    const gate = { id: 'gate', trigger: 'GitPreCommit', allowGit: true, repositoryRoot: '.' };
    scratch.writeHooks({ hooks: [{ ...gate, command: GATE }] });
    scratch.write(
      'lefthook.yml',
      JSON.stringify({ 'pre-commit': { commands: { gate: { run: GATE } } } }),
    );
    scratch.write('.lintstagedrc.json', JSON.stringify({ '*': `sh -c '${GATE}'` }));
    scratch.commitAll();
    scratch.run(process.execPath, [CLI, 'install', 'git']);
    const program = findProgram('lefthook');
    const theirs =
      program && scratch.hooksFolder('lefthook', `"${program}" run pre-commit --no-auto-install`);
    const script = findProgram('lint-staged');
    const lintStaged =
      script && scratch.hooksFolder('lint-staged', `"${process.execPath}" "${script}" --quiet`);
    const alone = scratch.hooksFolder('alone', GATE);

    const up = await whileWatching(scratch, workers, () =>
      rotated(30, {
        ours: () => commit(scratch, '.git/hooks'),
        lefthook: theirs ? () => commit(scratch, theirs) : undefined,
        alone: () => commit(scratch, alone),
      }),
    );
    // The first commit stores the code cache, as it does in real use.
    await commit(scratch, '.git/hooks');
    const down = await rotated(20, {
      ours: () => commit(scratch, '.git/hooks'),
      lintStaged: lintStaged ? () => commit(scratch, lintStaged) : undefined,
      bare: () => timed(() => scratch.run(process.execPath, ['-e', '0'])),
    });
    return [
      { name: 'A commit through one gate', unit: 'ms', samples: up.ours },
      { name: '… with the gate as a plain git hook', unit: 'ms', samples: up.alone },
      { name: '… lefthook', unit: 'ms', samples: up.lefthook },
      ratio('… ours against lefthook', up.ours, up.lefthook, { atMost: 1 }),
      { name: '… ours with no host', unit: 'ms', samples: down.ours },
      ratio('… that against node -e 0', down.ours, down.bare, { atMost: 4 }),
      ratio('… that against lint-staged', down.ours, down.lintStaged, { atMost: 1 }),
    ];
  });
}

async function commit(scratch: Scratch, hooks: string): Promise<number> {
  const mark = scratch.write('.git/gated', '');
  scratch.write('file.txt', String(performance.now()));
  scratch.run('git', ['add', 'file.txt']);
  const duration = await timed(() => scratch.commitThrough(hooks));
  if (readFileSync(mark, 'utf8') !== 'x')
    throw new Error(`With ${hooks}, the gate did not run once.`);
  return duration;
}
