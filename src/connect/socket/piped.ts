// What the pipe (`install/pipe-script.ts`) sends to an engine, and what it leaves for the client.
import type { Cause } from '../../base/codes';
import { parseJson, textAt } from '../../base/json';
import { engineLost } from '../../gates/decide';

/** How the pipe and the client end when they fail. */
export const FAILED_STATUS = 70;
/** The end of the id of a call that comes from inside the agent's own process. */
export const PLUGIN_MARK = ' plugin';

/** One start of an installed entry, as the pipe found it. */
interface PipedStart {
  id: string;
  stdin: string;
  cwd: string;
  nodeFolder: string | undefined;
  /** Set if stderr is a terminal. */
  columns: number | undefined;
  args: string[];
  env: NodeJS.ProcessEnv;
}

export function readPipedStart(texts: string[]): PipedStart {
  const [id = '', stdin = '', cwd = '', node = '', columns, args = '', env = ''] = texts;
  const entries = env.split('\0').map((entry) => /^([^=]*)=?(.*)$/s.exec(entry)?.slice(1) ?? []);
  return {
    id,
    stdin,
    cwd,
    nodeFolder: node || undefined,
    columns: columns ? Number(columns) : undefined,
    args: args.split('\0'),
    env: Object.fromEntries(entries) as NodeJS.ProcessEnv,
  };
}

/** Its lines are the call's id and, if an engine took the call and gave no answer, the last gate and the end. */
export function readFallback(value?: string): { id?: string; failure?: Cause } {
  const [id, gate = '', last] = value?.split('\n') ?? [];
  if (!last) return { id };
  const reply = parseJson(last) as { cause?: Cause } | undefined;
  const hook = textAt(parseJson(gate), 'gate', 'hook');
  return { id, failure: reply?.cause ?? engineLost(last === 'silent' ? last : 'closed', hook) };
}
