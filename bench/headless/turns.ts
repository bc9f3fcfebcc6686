import { randomUUID } from 'node:crypto';
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { statOf } from '../../src/base/file-stats';
import { Store } from '../../src/changes/store/store';
import { listTurns } from '../../src/changes/turns/read-turns';
import type { HookHost } from '../../src/host/hook-host';
import type { EventFields } from '../../src/model/events/event';
import { CHAIN_VARIABLE } from '../../src/model/runs/inherited-env';
import type { BenchOptions } from '../options';
import { memoryOf } from '../processes';
import type { Measure } from '../report';
import type { Scratch } from '../scratch';
import { rotated, timed } from '../timing';

/** Far less than any model takes between two calls. */
const THINKING_MS = 100;
const TURNS = 1000;
const HOOKS = { hooks: [{ id: 'unused', trigger: 'SessionEnd', command: 'true' }] };

/** What keeping turns adds to an agent's calls in this repository. `nameOf` gives its committed files. */
export async function measureTurns(
  scratch: Scratch,
  { workers }: BenchOptions,
  nameOf: (n: number) => string,
): Promise<Measure[]> {
  const withHost = <T>(use: (host: HookHost) => Promise<T>): Promise<T> =>
    scratch.withHost(HOOKS, workers, use);
  let written = 100;
  const nextFile = (): string => join(scratch.folder, nameOf(written++));
  const first = (waitMs: number): Promise<number> =>
    withHost(async (host) => {
      const plain = new Agent(host, scratch.folder, { isKept: false });
      await plain.call(nextFile(), 'script');
      const agent = new Agent(host, scratch.folder);
      await agent.send({ hook_event_name: 'UserPromptSubmit', prompt: 'Go' });
      await setTimeout(waitMs);
      return (await agent.call(nextFile(), 'script')) - (await plain.call(nextFile(), 'script'));
    });
  const [atOnce, later]: [number[], number[]] = [[], []];
  while (atOnce.length < 3) {
    atOnce.push(await first(0));
    later.push(await first(1000));
  }
  return withHost(async (host) => {
    const agent = new Agent(host, scratch.folder);
    const plain = new Agent(host, scratch.folder, { isKept: false });
    await agent.send({ hook_event_name: 'UserPromptSubmit', prompt: 'Go' });
    const added = (kind: Kind) => async (): Promise<number> => {
      await setTimeout(THINKING_MS);
      const without = await plain.call(nextFile(), kind);
      await setTimeout(THINKING_MS);
      return (await agent.call(nextFile(), kind)) - without;
    };
    const calls = await rotated(10, {
      read: added('read'),
      edit: added('edit'),
      script: added('script'),
    });
    const [turn] = await listTurns(
      Store.of(host.config.stateRoot, scratch.folder),
      scratch.folder,
      { limit: 1 },
    );
    if ((turn?.changedFiles.length ?? 0) < 20) throw new Error('The changes were not found.');
    const ms = (name: string, samples: number[], atMost: number): Measure => ({
      name,
      unit: 'ms',
      samples,
      target: { atMost },
    });
    return [
      ms("Keeping a turn: what it adds to an agent's call that reads", calls.read, 1),
      ms('… to one that edits a file', calls.edit, 15),
      ms('… to one that runs a script', calls.script, 15),
      ms("… to a session's first, a second after the prompt", later, 300),
      ms('… to that, with no time after the prompt', atOnce, 300),
      ...(await measureMany(agent, host, scratch, nextFile())),
    ];
  });
}

async function measureMany(
  agent: Agent,
  host: HookHost,
  { folder }: Scratch,
  file: string,
): Promise<Measure[]> {
  const memory: number[] = [];
  for (let n = 1; n <= TURNS; n++) {
    await agent.send({ hook_event_name: 'UserPromptSubmit', prompt: `Turn ${n}` });
    await agent.call(file, 'script');
    await agent.send({ hook_event_name: 'Stop' });
    if (n % (TURNS / 2) === 0) memory.push(memoryOf(host.status().enginePid));
  }
  const store = Store.of(host.config.stateRoot, folder).folder;
  const sizes = readdirSync(store, { recursive: true, encoding: 'utf8' }).map(
    (name) => statOf(join(store, name))?.size ?? 0,
  );
  const [half = NaN, all = NaN] = memory;
  return [
    { name: `Engine memory after ${TURNS} turns`, unit: 'MB', samples: [all] },
    {
      name: '… of which the last half added',
      unit: 'MB',
      samples: [all - half],
      target: { atMost: 10 },
    },
    {
      name: '… and their size on disk',
      unit: 'MB',
      samples: [sizes.reduce((sum, size) => sum + size, 0) / 1024 ** 2],
    },
  ];
}

type Kind = 'read' | 'edit' | 'script';

/** Sends an agent's events to the engine. One that a hook has started makes no turns, and so is the measure. */
class Agent {
  private readonly session = randomUUID();
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    private readonly host: HookHost,
    private readonly folder: string,
    { isKept = true } = {},
  ) {
    this.env = isKept ? {} : { [CHAIN_VARIABLE]: 'bench' };
  }

  send(given: EventFields): Promise<number> {
    const fields = {
      ...given,
      session_id: this.session,
      context: { source: 'claude' },
    } as EventFields;
    const place = { folder: this.folder, trigger: fields.hook_event_name };
    return timed(() => this.host.gatekeeper.ask(place, { fields, env: this.env }));
  }

  /** How long the agent waits, before the call and after it. */
  async call(file_path: string, kind: Kind): Promise<number> {
    const command = kind === 'read' ? `grep -n export ${file_path} | head` : 'node script.js';
    const tool =
      kind === 'edit'
        ? { tool_name: 'Edit', tool_input: { file_path } }
        : { tool_name: 'Bash', tool_input: { command } };
    const call = { ...tool, tool_use_id: randomUUID() };
    const before = await this.send({ hook_event_name: 'PreToolUse', ...call });
    if (kind !== 'read') appendFileSync(file_path, 'x');
    return before + (await this.send({ hook_event_name: 'PostToolUse', ...call }));
  }
}
