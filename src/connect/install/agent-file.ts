import { isDeepStrictEqual } from 'node:util';
import { at, isObject, listAt, textAt } from '../../base/json';
import { keepingMark } from '../../base/text';
import { JsonDocument } from '../../config/json-document';
import { appendValue, removeValue, setValue } from '../../config/json-edit';
import { DIALECTS } from '../../model/agents';
import type { Json } from '../../model/agents/dialect';
import { isDispatchCommand } from '../../model/callers';
import { formatDiagnostic, type JsonPath } from '../../model/hooks/diagnostic';
import { AGENT_TIMEOUT_MS } from '../socket/protocol';
import { entryCommands, type AgentInstall } from './entry-commands';
import type { Addition } from './reversible';
import { settingsFile } from './settings-file';

/** Our entries in an agent's hook file. Every event gets one, so new hooks need no new install. */
export function agentAddition(install: AgentInstall): Addition {
  const { events, settings } = DIALECTS[install.agent];
  const path = settingsFile(install.agent, install.reach, install.workspace);
  const entries = Object.entries(events).map(([event, trigger]) => {
    const entryOf = (command: string): Json => settings.entry(command, event, AGENT_TIMEOUT_MS);
    const commands = entryCommands(install, event, trigger);
    return { event, entry: entryOf(commands[0]), forms: commands.map(entryOf) };
  });
  const withoutOurs = (text: string): string => {
    const ours = ourEntries(read(path, text)).reverse();
    return ours.reduce((rest, place) => removeAndPrune(path, rest, place), text);
  };
  const add = (text: string): string => {
    const json = read(path, text);
    const isPresent = ({ event, forms }: (typeof entries)[number]): boolean =>
      listAt(json, 'hooks', event).some((other) =>
        forms.some((form) => isDeepStrictEqual(other, form)),
      );
    if (entries.every(isPresent) && ourEntries(json).length === entries.length) return text;
    const start = json.hooks === undefined ? setValue(text, ['hooks'], {}) : withoutOurs(text);
    return entries.reduce(
      (rest, { event, entry }) => appendValue(rest, ['hooks', event], entry),
      start,
    );
  };
  const remove = (text: string): string | undefined => {
    const rest = withoutOurs(text);
    const isOnlyOurs =
      rest !== text && rest.replace(/\s/g, '') === JSON.stringify(settings.preamble ?? {});
    return isOnlyOurs ? undefined : rest;
  };
  return {
    path,
    add: (text = `${JSON.stringify(settings.preamble ?? {}, null, 2)}\n`) => keepingMark(text, add),
    remove: (text) => keepingMark(text, remove),
  };
}

function read(path: string, text: string): Record<string, unknown> {
  const parsed = new JsonDocument(path, text).parse();
  if ('error' in parsed)
    throw new Error(`${formatDiagnostic(parsed.error)} Fix that, and try again.`);
  const hooks = at(parsed.value, 'hooks') ?? {};
  const hasLists =
    isObject(hooks) &&
    Object.values(hooks).every((list) => Array.isArray(list) || typeof list === 'boolean');
  if (isObject(parsed.value) && hasLists && parsed.value.hooks !== null) return parsed.value;
  throw new Error(
    `In ${path}, "hooks" must be an object with a list for each event. Fix that, and try again.`,
  );
}

function ourEntries(json: unknown): JsonPath[] {
  const isOurs = (handler: unknown): boolean => isDispatchCommand(textAt(handler, 'command'));
  return Object.keys(at(json, 'hooks') ?? {}).flatMap((event) =>
    listAt(json, 'hooks', event).flatMap((entry, index) => {
      const path = ['hooks', event, index];
      const handlers = listAt(entry, 'hooks');
      if (isOurs(entry) || (handlers.length > 0 && handlers.every(isOurs))) return [path];
      return handlers.flatMap((handler, inner) =>
        isOurs(handler) ? [[...path, 'hooks', inner]] : [],
      );
    }),
  );
}

function removeAndPrune(file: string, text: string, path: JsonPath): string {
  const rest = removeValue(text, path);
  const parent = path.slice(0, -1);
  const isEmpty =
    parent.length > 0 && Object.keys(at(read(file, rest), ...parent) ?? {}).length === 0;
  return isEmpty ? removeAndPrune(file, rest, parent) : rest;
}
