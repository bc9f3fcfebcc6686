// The first half of `npm run soak`: mixed runs while workers and the engine are killed at random.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { bundleOptions } from '../../scripts/bundle-options';
import { hasErrno } from '../../src/base/codes';
import { printTable } from '../../src/cli/print';
import type { HookHost } from '../../src/host/hook-host';
import type { EventFields } from '../../src/model/events/event';
import { NO_GATE } from '../../src/model/runs/refusal';
import { DEFAULT_SETTINGS } from '../../src/model/worker-settings';
import { inScratch, type Scratch } from '../scratch';
import { processesWith, takeCensus, WORKER_IDLE_MS, type Census } from './census';
import { seededRandom } from './random';

const RUNS = Number(process.env.RUNS ?? 100_000);
const BURST = 250;
const LIMIT_MS = 20 * 60_000;
const MAX_GROWTH = 0.1;

/** Each with its share of the events, in thousandths. */
const KINDS: [id: string, share: number, keys: object][] = [
  ['module', 760, { module: 'talk.mjs' }],
  ['gate', 100, { trigger: 'PreToolUse', module: 'empty.mjs' }],
  ['throws', 50, { module: 'throw.mjs', retry: { count: 1, delayMs: 0 } }],
  ['merged', 50, { module: 'empty.mjs', debounceMs: 5, onBusy: 'restart' }],
  ['command', 25, { command: 'sleep 300 & echo ${file}' }],
  ['prompt', 12, { prompt: 'About ${file}', runner: 'echo' }],
  // These three cost their worker its life.
  ['spins', 1, { module: 'spin.mjs', timeoutMs: 200 }],
  ['exits', 1, { module: 'exit.mjs' }],
  ['hangs', 1, { command: 'sleep 300 & wait', timeoutMs: 200 }],
];
const MODULES = {
  talk: 'console.log(event.file_path)',
  throw: 'throw new Error("No")',
  spin: 'for (;;);',
  exit: 'process.exit(1)',
};

class Soak {
  accepted = 0;
  kills = 0;
  readonly statuses = new Map<string, number>();
  lost = 0;
  doubled = 0;
  /** Calls whose engine was killed under them. Each has at most one gate's run, which it never hears of. */
  unanswered = 0;
  private unclaimed = 0;
  /** How many outcomes each run of the current burst has had. */
  private readonly ended = new Map<string, number>();
  private readonly gates = new Set<string>();
  private readonly random = seededRandom();
  private readonly wheel = KINDS.flatMap(([id, share]) => Array<string>(share).fill(id));

  constructor(
    private readonly host: HookHost,
    private readonly scratch: Scratch,
  ) {
    host.onDidFinishRun(({ id, hook, status }) => {
      if (hook === NO_GATE) return;
      if (hook === 'gate') this.gates.add(id);
      this.ended.set(id, (this.ended.get(id) ?? 0) + 1);
      this.statuses.set(status, (this.statuses.get(status) ?? 0) + 1);
    });
  }

  /** The engine is killed only in the first half, so that the last one lives long enough to leak. */
  async runUntil(total: number): Promise<Census> {
    const killsEnd = (this.accepted + total) / 2;
    while (this.accepted < total) {
      const burst = Promise.all(Array.from({ length: BURST }, () => this.fire()));
      if (this.accepted < killsEnd && this.random(8) === 0) await this.killEngine();
      const ids = await burst;
      await this.host.idle();
      this.tally(ids.flat());
    }
    return takeCensus(this.host.status().enginePid ?? NaN);
  }

  private async fire(): Promise<string[]> {
    const kind = this.wheel[this.random(this.wheel.length)];
    const file_path = join(
      this.scratch.folder,
      `${this.random(kind === 'merged' ? 3 : 1e9)}.${kind ?? ''}`,
    );
    const fields: EventFields =
      kind === 'gate'
        ? { hook_event_name: 'PreToolUse', tool_name: 'Read', tool_input: { file_path } }
        : { hook_event_name: 'FileSave', file_path };
    const result = await this.host.fire({ fields }, this.scratch.folder).catch((error: unknown) => {
      if (kind !== 'gate' || !hasErrno(error, 'ENGINE_DIED')) throw error;
      this.unanswered++;
      this.unclaimed++;
    });
    if (!result) return [];
    const { runIds } = result;
    if (runIds.length !== 1) throw new Error(`An event became ${runIds.length} runs.`);
    this.accepted++;
    return runIds;
  }

  private async killEngine(): Promise<void> {
    await setTimeout(this.random(80));
    process.kill(this.host.status().enginePid ?? NaN, 'SIGKILL');
    this.kills++;
  }

  private tally(ids: string[]): void {
    for (const count of this.ended.values()) this.doubled += count - 1;
    for (const id of ids) if (!this.ended.delete(id)) this.lost++;
    for (const id of this.ended.keys()) {
      // An outcome that belongs to no run of this burst is a second one for an earlier run.
      if (!this.gates.has(id) || this.unclaimed-- <= 0) this.doubled++;
    }
    this.unclaimed = 0;
    this.ended.clear();
    this.gates.clear();
  }
}

async function main(scratch: Scratch): Promise<void> {
  const outfile = join(scratch.root, 'collect.cjs');
  buildSync({ ...bundleOptions, entryPoints: ['bench/soak/collect.ts'], outfile });
  process.env.NODE_OPTIONS = `--require=${JSON.stringify(outfile)}`;
  // Everything that the soak starts inherits this.
  process.env.AGENT_HOOKS_SOAK = scratch.root;
  for (const [name, body] of Object.entries(MODULES))
    scratch.write(`${name}.mjs`, `export default (event) => { ${body} };`);
  const hooks = KINDS.map(([id, , keys]) => ({
    id,
    trigger: 'FileSave',
    files: `*.${id}`,
    ...keys,
  }));
  const file = { runners: { echo: { type: 'command', command: 'cat' } }, hooks };
  const { soak, early, late } = await scratch.withHost(
    file,
    { ...DEFAULT_SETTINGS, idleTimeoutMs: WORKER_IDLE_MS },
    async (host) => {
      const running = new Soak(host, scratch);
      return {
        soak: running,
        early: await running.runUntil(RUNS / 10),
        late: await running.runUntil(RUNS),
      };
    },
  );
  await setTimeout(1000);

  const growth = Math.max(late.hostMb / early.hostMb, late.engineMb / early.engineMb) - 1;
  const faults = {
    'Lost outcomes': soak.lost,
    'Doubled outcomes': soak.doubled,
    'Leftover processes': processesWith(`AGENT_HOOKS_SOAK=${scratch.root}`).length,
    Zombies: late.zombies,
  };
  const both = (key: keyof Census): string =>
    `${early[key].toFixed(0)} at ${RUNS / 10} runs, ${late[key].toFixed(0)} at ${RUNS}`;
  printTable([
    [
      'Runs',
      `${soak.accepted}: ${[...soak.statuses].map(([status, count]) => `${count} ${status}`).join(', ')}`,
    ],
    ['Engines killed', `${soak.kills}, which left ${soak.unanswered} calls unavailable`],
    ...Object.entries(faults).map(([name, count]) => [name, String(count)]),
    ['Open descriptors', both('descriptors')],
    ['Host memory, MB', both('hostMb')],
    ['Engine memory, MB', both('engineMb')],
    ['… with its workers and garbage', both('busyEngineMb')],
    ['The larger growth', `${(100 * growth).toFixed(1)}% (at most ${100 * MAX_GROWTH}%)`],
  ]);
  if (Object.values(faults).some(Boolean) || !(growth <= MAX_GROWTH)) process.exitCode = 1;
}

void setTimeout(LIMIT_MS, undefined, { ref: false }).then(() => {
  console.error('The soak did not end in time, so a run or an event was lost.');
  process.exit(1);
});
void inScratch(main);
