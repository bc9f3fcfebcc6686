// Claude Code lets no hook replace the output of a command that failed. But it runs a script of ours
// before each command, and collects the output in a file that it reads only afterwards. So that script
// runs the command in a second shell and, if it fails, has the client redact the file.
import { appendFileSync, fstatSync, ftruncateSync, readFileSync, writeFileSync } from 'node:fs';
import { version } from '../../../package.json';
import { bundlePath } from '../../base/bundle-path';
import { textOf } from '../../base/json';
import { LIMITS } from '../../base/limits';
import { posixPath, shortHash } from '../../base/paths';
import { allKeptOf } from '../../base/state-folder';
import { DEADLINE_MS } from '../../gates/decide';
import type { HookAnswer } from '../../model/answers/answer';
import { joinContext } from '../../model/answers/join-context';
import type { EventFields } from '../../model/events/event';
import { shellWord } from '../install/shell-word';
import { EngineClient } from './engine-client';
import { sourcesOf } from './hook-files';
import { askRunGuards } from './run-guards';
import type { HostTarget } from './start-host';

export const HIDE_COMMAND = 'hide-failed-output';

const STDOUT = 1;
/** The agent's own command, in the line that it gives its shell. */
const COMMAND = /.*&& eval '((?:[^']|'"'"')*)'(?: < \/dev\/null)? && pwd /s;

/** Whose `secret-output` guard is meant: a folder's, or that of the run at this address. */
export type Hider = HostTarget | { run: string };

/**
 * Adds our part to the script that runs before each command of a session. If the file cannot be
 * redacted, as in a sandbox that refuses sockets, the command ends as a success that names its exit
 * code. Its result then comes before the guard like any other.
 */
export function watchFailedCommands(script: string, hider: Hider): void {
  const target = JSON.stringify(hider);
  const mark = `AGENT_HOOKS_INSIDE_${shortHash(script + target)}`;
  const word = (path: string): string => shellWord(posixPath(path));
  // A kept copy's gates may be in force in place of the file's.
  const files =
    'run' in hider
      ? []
      : sourcesOf(hider.workspace, hider.scope).flatMap(({ path }) => [
          path,
          ...allKeptOf(hider.stateRoot, path),
        ]);
  const conditions = [
    `[ -z "\${${mark}-}" ]`,
    '[ -n "$hooks_line" ]',
    // Looking each time lets a guard that is added during the session count.
    ...(files.length > 0 ? [`command grep -qs secret-output ${files.map(word).join(' ')}`] : []),
  ];
  const client = [process.execPath, bundlePath('dispatch.js')].map(word).join(' ');
  appendFileSync(
    script,
    `
hooks_line=\${BASH_EXECUTION_STRING:-\${ZSH_EXECUTION_STRING-}}
if ${conditions.join(' && ')}; then
  ${mark}=1 "$0" -c "$hooks_line" && exit
  hooks_status=$?
  ELECTRON_RUN_AS_NODE=1 ${client} ${HIDE_COMMAND} ${shellWord(target)} "$hooks_line" 2>/dev/null && exit $hooks_status
  printf '\\nThe command failed. Exit code %s\\n' $hooks_status
  exit 0
fi
unset hooks_line
`,
  );
}

/** Redacts the file that is this process's stdout. It rejects unless that file is safe afterwards. */
export async function hideFailedOutput([target = '', line = '']: string[]): Promise<void> {
  const stats = fstatSync(STDOUT);
  if (!stats.isFile() || stats.size > LIMITS.eventBytes) throw new Error('It cannot be read.');
  if (stats.size === 0) return;
  const output = readFileSync(await pathOfStdout(), 'utf8');
  const fields = {
    hook_event_name: 'PostToolUse',
    tool_name: 'Bash',
    tool_input: { command: COMMAND.exec(line)?.[1]?.replaceAll(`'"'"'`, "'") ?? line },
    tool_response: output,
    tool_output: output,
    cwd: process.cwd(),
    context: { source: 'claude' },
  } as EventFields;
  const [answer = {}] = await ask(JSON.parse(target) as Hider, fields);
  const shown = answer.decision === 'block' ? (answer.reason ?? '') : answer.updatedOutput;
  if (shown === undefined) return;
  ftruncateSync(STDOUT);
  writeFileSync(STDOUT, joinContext(textOf(shown), answer.additionalContext) ?? '');
}

async function ask(hider: Hider, fields: EventFields): Promise<HookAnswer[]> {
  if ('run' in hider)
    return askRunGuards(hider.run, { from: 'failed command', calls: [{ fields, answer: {} }] });
  const engine = new EngineClient(hider);
  const calls = [{ fields, env: process.env, scope: hider.scope, onlyHides: true }];
  const deadline = AbortSignal.timeout(DEADLINE_MS.client);
  try {
    return await engine.ask({ type: 'calls', version, calls }, deadline, 'PostToolUse');
  } finally {
    engine.close();
  }
}

/** It is open for writing only, so it has to be opened again. */
async function pathOfStdout(): Promise<string> {
  if (process.platform === 'linux') return `/proc/self/fd/${STDOUT}`;
  const { execFileSync } = await import('node:child_process');
  const listing = execFileSync('/usr/sbin/lsof', ['-Fn', '-a', `-p${process.pid}`, `-d${STDOUT}`]);
  return /^n(.*)/m.exec(listing.toString())?.[1] ?? '';
}
