import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '../../src/base/find-program';
import { textAt } from '../../src/base/json';
import { GUARD_NAMES } from '../../src/model/hooks/guards';
import type { BenchOptions } from '../options';
import { ratio, type Measure } from '../report';
import { inScratch, type Scratch } from '../scratch';
import { rotated, timed } from '../timing';
import { CLI, whileWatching } from './programs';

const NODE = `"${process.execPath}"`;
const GUARDS = Array.from({ length: 10 }, (_unset, n) => `guard-${n}`);
const payload = (command: string): string =>
  JSON.stringify({
    hook_event_name: 'PreToolUse',
    session_id: 's',
    tool_name: 'Bash',
    tool_input: { command },
  });

/** Each side is started as an agent would start it: by a shell, with the payload on stdin. */
export async function measureDispatch(options: BenchOptions): Promise<Measure[]> {
  return [
    ...(await measureModules(options)),
    ...(await measureGuards(options)),
    ...(await measureIdle()),
  ];
}

function measureModules({ workers }: BenchOptions): Promise<Measure[]> {
  return inScratch((scratch) => {
    for (const name of GUARDS) {
      const test = `event.tool_input.command.includes('${name}')`;
      scratch.write(
        `${name}.mjs`,
        `export default (event) => (${test} ? { decision: 'block' } : undefined);`,
      );
      scratch.write(
        `${name}.cjs`,
        `const event = JSON.parse(require('fs').readFileSync(0, 'utf8')); process.exitCode = ${test} ? 2 : 0;`,
      );
    }
    scratch.writeHooks({
      hooks: GUARDS.map((id) => ({
        id,
        trigger: 'PreToolUse',
        matcher: 'Bash',
        module: `${id}.mjs`,
      })),
    });
    const installed = install(scratch);
    const safetyNet = findProgram('cc-safety-net');
    return whileWatching(scratch, workers, async () => {
      if (!(await shell(scratch, installed, payload('guard-9'))).includes('deny'))
        throw new Error('The last guard did not run.');
      const { ours, client, bare, rival, scripts } = await rotated(30, {
        ours: () => timed(() => shell(scratch, installed)),
        // The launcher leaves Perl out when a variable would change how Perl behaves.
        client: () => timed(() => shell(scratch, `export PERL5OPT=; ${installed}`)),
        rival: safetyNet
          ? () => timed(() => shell(scratch, `${NODE} "${safetyNet}" hook --claude-code`))
          : undefined,
        bare: () => timed(() => shell(scratch, `${NODE} -e 0`)),
        scripts: () =>
          timed(() => Promise.all(GUARDS.map((name) => shell(scratch, `${NODE} ${name}.cjs`)))),
      });
      return [
        { name: 'The installed entry, with ten module guards', unit: 'ms', samples: ours },
        { name: '… node -e 0', unit: 'ms', samples: bare },
        ratio('… ours against node -e 0', ours, bare, { atMost: 0.75 }),
        ratio('… the same without Perl', client, bare),
        ratio('… cc-safety-net against ours', rival, ours),
        ratio('… ten guard scripts side by side, against ours', scripts, ours, { atLeast: 3 }),
      ];
    });
  });
}

function measureGuards({ workers }: BenchOptions): Promise<Measure[]> {
  return inScratch((scratch) => {
    const triggerOf = (guard: string): string =>
      guard === 'secret-output' ? 'PostToolUse' : 'PreToolUse';
    const hooks = GUARD_NAMES.map((guard) => ({ id: guard, trigger: triggerOf(guard), guard }));
    scratch.writeHooks({ hooks });
    const installed = install(scratch);
    const content = 'export const ordinary = "line of source";\n'.repeat(2400);
    const tool_input = { file_path: join(scratch.folder, 'large.ts'), content };
    const large = JSON.stringify({ session_id: 's', tool_name: 'Write', tool_input });
    return whileWatching(scratch, workers, async () => {
      if (!(await shell(scratch, installed, payload('cat .env'))).includes('deny'))
        throw new Error('The guards did not run.');
      const { small, big, bare } = await rotated(30, {
        small: () => timed(() => shell(scratch, installed)),
        big: () => timed(() => shell(scratch, installed, large)),
        bare: () => timed(() => shell(scratch, `${NODE} -e 0`)),
      });
      return [
        ratio('With the built-in guards, against node -e 0', small, bare, { atMost: 0.4 }),
        ratio('… the same for a payload of 100 KB', big, bare, { atMost: 0.75 }),
      ];
    });
  });
}

/** With no hook for an agent, the first call still starts a host, which keeps the turns. */
function measureIdle(): Promise<Measure[]> {
  return inScratch(async (scratch) => {
    const installed = install(scratch);
    const against = async (name: string): Promise<Measure> => {
      await shell(scratch, installed);
      const { ours, bare } = await rotated(30, {
        ours: () => timed(() => shell(scratch, installed)),
        bare: () => timed(() => shell(scratch, `${NODE} -e 0`)),
      });
      return ratio(name, ours, bare, { atMost: 0.4 });
    };
    const withoutFile = await against('With no hook file, against node -e 0');
    scratch.writeHooks({ hooks: [{ id: 'save', trigger: 'FileSave', command: 'true' }] });
    scratch.env.AGENT_HOOKS_IDLE_MS = '2000';
    return [withoutFile, await against('… with a file that has no hook for an agent')];
  });
}

/** Connects Claude Code, and returns the command that it would run before a tool. */
function install(scratch: Scratch): string {
  scratch.run(process.execPath, [CLI, 'install', 'claude']);
  const text = readFileSync(join(scratch.folder, '.claude/settings.local.json'), 'utf8');
  return textAt(JSON.parse(text), 'hooks', 'PreToolUse', 0, 'hooks', 0, 'command') ?? '';
}

async function shell(
  { folder: cwd, env }: Scratch,
  line: string,
  input = payload('ls'),
): Promise<string> {
  const running = promisify(execFile)('sh', ['-c', line], { cwd, env });
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}
