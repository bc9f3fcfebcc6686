import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentCli } from './agent-cli';
import type { EndedTurn } from './turn';

/** In the error of an agent that is too old for the flag, or whose model's server takes no schema. */
const NAMES_SCHEMA = /(?:json|output)[-_]schema|response_format|text\.format/;

/**
 * `start` gets the flags that hold an agent's answer to the schema, unless the user's own name one. If
 * they are refused, it runs again without them.
 */
export async function withSchema(
  { schemaFlag: flag }: AgentCli,
  extra: string[],
  schema: object | undefined,
  start: (flags: string[]) => Promise<EndedTurn>,
): Promise<EndedTurn> {
  if (!schema || !flag || extra.some((word) => word.startsWith(flag.name))) return start([]);
  const json = JSON.stringify(schema);
  const startWith = (value: string): Promise<EndedTurn> => start([flag.name, value]);
  const ended = await (flag.takes === 'text' ? startWith(json) : inFile(json, startWith));
  const { turn, exit } = ended;
  const error = turn.error ?? (turn.hasEvents ? '' : turn.errors.text());
  return exit.code !== 0 && !turn.hasChangedFiles && NAMES_SCHEMA.test(error) ? start([]) : ended;
}

async function inFile<T>(text: string, use: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'agent-hooks-schema-'));
  try {
    const path = join(folder, 'schema.json');
    await writeFile(path, text);
    return await use(path);
  } finally {
    await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}
