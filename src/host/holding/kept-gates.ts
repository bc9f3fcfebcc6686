// Puts the protections that stay into a folder's hook files, and leaves word of them for callers.
import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { textOrEmpty } from '../../base/disk';
import { isObject } from '../../base/json';
import { keptGatesCopy } from '../../base/state-folder';
import { sourcesIn } from '../../config/locations';
import type { GateCode, Hook, HookFile, HookSource } from '../../model/hooks/hook';
import type { Protection } from './protections';
import type { Staying } from './settle';

/** `file` is undefined if the folder has no valid one. `code` is by hook key. */
export function withStaying(
  source: HookSource,
  file: HookFile | undefined,
  staying: Staying[],
  code: ReadonlyMap<string, GateCode>,
): HookFile | undefined {
  const own = staying.filter((one) => one.source.path === source.path);
  if (!file && own.length === 0) return undefined;
  const hooks: Hook[] = [...(file?.hooks ?? [])];
  const removed: Hook[] = [];
  const secretPatterns = [...(file?.secretPatterns ?? [])];
  for (const { gate, protection } of own) {
    if (typeof protection.json === 'string') secretPatterns.push(protection.json);
    if (!gate) continue;
    const place = hooks.findLastIndex(({ id }) => id === gate.id);
    if (place < 0) removed.push(gate);
    else hooks.splice(place + 1, 0, gate);
  }
  return {
    ...(file ?? { source, runners: new Map(), builtInSecretPatterns: true, keepTurns: true }),
    secretPatterns,
    hooks: [...removed, ...hooks].map((hook) =>
      code.has(hook.key) ? { ...hook, gateCode: code.get(hook.key) } : hook,
    ),
  };
}

/** The launcher and the client learn from these that a folder with no hook file has gates, and on which triggers. */
export async function writeKeptGates(
  kept: Protection[],
  folder: string,
  stateRoot: string,
): Promise<void> {
  for (const source of sourcesIn(folder, 'workspace')) {
    const path = keptGatesCopy(stateRoot, source.path);
    const hooks = kept.flatMap(({ format, json }) =>
      format === source.format && isObject(json) ? [json] : [],
    );
    const text = hooks.length > 0 ? JSON.stringify({ hooks }, null, 2) : '';
    if ((await textOrEmpty(path)) === text) continue;
    if (text === '') await rm(path, { force: true });
    else {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFileAtomic(path, text, { mode: 0o600, fsync: false });
    }
  }
}
