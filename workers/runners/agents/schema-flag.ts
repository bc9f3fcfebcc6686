import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentCli } from './agent-cli';
import type { EndedTurn } from './turn';

/** `start` gets the flags that hold an agent's answer to the schema, unless the user's own name one. */
export async function withSchema(
  { schemaFlag }: AgentCli,
  extra: string[],
  schema: object | undefined,
  start: (flags: string[]) => Promise<EndedTurn>,
): Promise<EndedTurn> {
  if (!schema || !schemaFlag || extra.some((word) => word.startsWith(schemaFlag.name)))
    return start([]);
  if (schemaFlag.takes === 'text') return start([schemaFlag.name, JSON.stringify(schema)]);
  const folder = await mkdtemp(join(tmpdir(), 'agent-hooks-schema-'));
  try {
    const path = join(folder, 'schema.json');
    await writeFile(path, JSON.stringify(schema));
    return await start([schemaFlag.name, path]);
  } finally {
    await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}
