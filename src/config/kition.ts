import { isObject } from '../base/json';
import { LIMITS } from '../base/limits';
import { quote, suggest } from '../base/suggest';
import type { JsonPath, Problem } from '../model/hooks/diagnostic';
import { parseTrigger, traitsOf, type Trigger, AGENT_TRIGGERS } from '../model/triggers';
import type { HookJson } from './schema/hook-file';

const SHAPE = 'Write [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "…" }] }].';

/** A hook in our format, and where its matcher stands in the file. */
interface KitionHook {
  hook: HookJson;
  path: JsonPath;
}

/** Reads Kition's format. Its commands run as written. Keys that we do not use are passed over. */
export function readKition(value: unknown): { hooks: KitionHook[]; problems: Problem[] } {
  const reader = new KitionReader();
  if (isObject(value) && isObject(value.hooks)) reader.readEvents(value.hooks, ['hooks']);
  else reader.readEvents(value, []);
  return reader;
}

class KitionReader {
  readonly hooks: KitionHook[] = [];
  readonly problems: Problem[] = [];
  private readonly counts = new Map<Trigger, number>();

  readEvents(events: unknown, path: JsonPath): void {
    if (!isObject(events)) {
      this.problems.push({ path, message: 'Expected an object with a key for each event.' });
      return;
    }
    for (const [name, groups] of Object.entries(events)) {
      if (/^(?:_|(?:\$schema|version|name|description)$)/.test(name)) continue;
      const trigger = parseTrigger(name);
      const here = [...path, name];
      if (trigger && AGENT_TRIGGERS.includes(trigger)) {
        this.readGroups(trigger, groups, here);
      } else {
        const message = `Unknown event ${quote(name)}. ${suggest(name, AGENT_TRIGGERS)}`;
        this.problems.push({ path: here, atKey: true, message });
      }
    }
  }

  private readGroups(trigger: Trigger, groups: unknown, path: JsonPath): void {
    // Kition also has a short form, from a tool's name to a script.
    if (isObject(groups) && Object.values(groups).every((script) => typeof script === 'string')) {
      for (const [matcher, command] of Object.entries(groups)) {
        this.readHandler(trigger, { matcher, path: [...path, matcher] }, { command }, [
          ...path,
          matcher,
        ]);
      }
      return;
    }
    if (!Array.isArray(groups)) this.problems.push({ path, message: `Expected a list. ${SHAPE}` });
    for (const [index, group] of Array.isArray(groups) ? groups.entries() : []) {
      const here = [...path, index];
      const { matcher = '', hooks } = Object(group) as Record<string, unknown>;
      if (typeof matcher !== 'string' || !Array.isArray(hooks)) {
        this.problems.push({ path: here, message: `This is not a group of hooks. ${SHAPE}` });
        continue;
      }
      for (const [at, handler] of hooks.entries()) {
        this.readHandler(trigger, { matcher, path: [...here, 'matcher'] }, handler, [
          ...here,
          'hooks',
          at,
        ]);
      }
    }
  }

  private readHandler(
    trigger: Trigger,
    group: { matcher: string; path: JsonPath },
    handler: unknown,
    path: JsonPath,
  ): void {
    const {
      type = 'command',
      command,
      timeout,
      timeout_ms,
    } = Object(handler) as Record<string, unknown>;
    const timeoutMs = timeout_ms === undefined ? undefined : Number(timeout_ms);
    const isInRange =
      timeoutMs === undefined ||
      (Number.isInteger(timeout_ms) && timeoutMs >= 1 && timeoutMs <= LIMITS.durationMs);
    if (type !== 'command' || typeof command !== 'string' || command.trim() === '') {
      this.problems.push({ path, message: 'A hook needs "type": "command" and a "command".' });
    } else if (!isInRange || timeout !== undefined) {
      const message = `The timeout must be "timeout_ms", in milliseconds from 1 to ${LIMITS.durationMs}.`;
      this.problems.push({ path: [...path, isInRange ? 'timeout' : 'timeout_ms'], message });
    } else {
      const number = (this.counts.get(trigger) ?? 0) + 1;
      this.counts.set(trigger, number);
      const matcher = traitsOf(trigger).subject === undefined ? undefined : group.matcher;
      const id = `kition-${trigger}-${number}`;
      this.hooks.push({
        hook: { id, trigger, matcher, command, timeoutMs, variables: false },
        path: group.path,
      });
    }
  }
}
