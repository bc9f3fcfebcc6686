import { StringDecoder } from 'node:string_decoder';
import { version } from '../../../package.json';
import { at, listAt, parseJson, textAt } from '../../../src/base/json';
import { isDispatchCommand } from '../../../src/model/callers';
import type { OutputStream } from '../../output';
import { runProcess } from '../../process/run-process';
import { sweeping } from '../../process/sweeper';
import type { AgentProgram, Skipping } from './agent-cli';

const NEEDED = ['sessionStart', 'preToolUse', 'postToolUse'];
const APPROVED = ['trusted', 'managed'];
const LIST_ID = 2;

/**
 * Codex skips a hook that its user has not approved, and shows no sign of that before its first tool
 * has run. So it is asked beforehand. Undefined if it will run our entries, or cannot tell.
 */
export async function whyCodexSkips(program: AgentProgram): Promise<Skipping | undefined> {
  const listed = at(await listHooks(program), 'result', 'data', 0);
  if (listed === undefined) return undefined;
  const ours = listAt(listed, 'hooks').filter((hook) => isDispatchCommand(textAt(hook, 'command')));
  if (ours.length === 0) return 'unread';
  const needsApproval = !program.args.includes('--dangerously-bypass-hook-trust');
  const running = ours
    .filter((hook) => at(hook, 'enabled') === true)
    .filter((hook) => !needsApproval || APPROVED.includes(textAt(hook, 'trustStatus') ?? ''))
    .map((hook) => textAt(hook, 'eventName'));
  return NEEDED.every((event) => running.includes(event)) ? undefined : 'unapproved';
}

async function listHooks({ path, processOptions, signal }: AgentProgram): Promise<unknown> {
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'agent-hooks', version } } },
    { method: 'initialized' },
    { id: LIST_ID, method: 'hooks/list', params: { cwds: [processOptions.cwd] } },
  ];
  const answered = new AbortController();
  const decoder = new StringDecoder('utf8');
  let rest = '';
  let reply: unknown;
  const ignored: OutputStream = { write: () => undefined, end: () => undefined };
  const write: OutputStream['write'] = (chunk) => {
    const lines = (rest + decoder.write(Buffer.from(chunk))).split('\n');
    rest = lines.pop() ?? '';
    reply ??= lines.map(parseJson).find((message) => at(message, 'id') === LIST_ID);
    if (reply !== undefined) answered.abort();
  };
  await sweeping((mark) =>
    runProcess([path, 'app-server'], {
      processOptions: { ...processOptions, env: { ...processOptions.env, ...mark } },
      input: requests.map((request) => `${JSON.stringify(request)}\n`).join(''),
      keepsInputOpen: true,
      stdout: { ...ignored, write },
      stderr: ignored,
      signal: AbortSignal.any([signal, answered.signal]),
    }),
  );
  return reply;
}
