// What guards an agent's work, in a form that can be stored and put back in force: a gate on an agent's
// trigger with its code, or a secret pattern.
import { isObject } from '../../base/json';
import { unlessThrown } from '../../base/unless-thrown';
import { hashOf, partOfPattern } from '../../config/hook-parts';
import { normalize } from '../../config/normalize';
import { isAgentGate, isRule, type Hook, type HookSource } from '../../model/hooks/hook';
import type { HookOrigin } from '../../model/hooks/origin';
import type { Inventory, Makeup } from './inventory';

const MAX_KEPT_BYTES = 2_000_000;
/** The keys of a rule that change nothing about what it stops. */
const WORDING = ['key', 'origin', 'name', 'description', 'reason', 'tests'];
/** A rule stops more for each entry in one of these, unless the entry is negated. */
const FILTERS = ['commands', 'files', 'reads', 'writes'] as const;

interface KeptFile {
  /** Below the folder, with `/` between the names. */
  name: string;
  /** Absent for a file that did not exist. */
  hash?: string;
  /** Absent also for one that is too large to keep. */
  base64?: string;
}

export interface Protection {
  /** Differs for each content of the definition and the files. */
  mark: string;
  format: HookSource['format'];
  /** A gate as it was written, or a pattern. */
  json: unknown;
  /** Its hash among the parts of a hook file. */
  part: string;
  files: KeptFile[];
  /** For a judge: those of its file's runners that it uses, as they were written. */
  runners?: Record<string, unknown>;
  /** Set if it is made with a base, so that no single file holds its `part`. */
  isInherited?: true;
  origin?: HookOrigin;
  /** git has taken it away. That stays known, whatever happens to the repository. */
  isDropped?: true;
  /** If a checkout brought it: the state that the folder had before. To go back there needs no approval. */
  returnTo?: string;
}

/** One that the folder has now. A pattern has no makeup. */
export interface Present {
  protection: Protection;
  makeup?: Makeup;
}

export function protectionsIn({ hooks, patterns, inheritedParts }: Inventory): Present[] {
  const whole = (one: Omit<Protection, 'mark'>): Protection =>
    marked(inheritedParts.has(one.part) ? { ...one, isInherited: true } : one);
  const gates = hooks.filter(({ hook }) => hook.enabled && isAgentGate(hook));
  return [
    ...gates.map((makeup): Present => {
      const { hook, json, definition } = makeup;
      const files = makeup.files.map(({ title: name, hash, bytes }): KeptFile => {
        const isKept = hash !== undefined && bytes.length <= MAX_KEPT_BYTES;
        return { name, hash, base64: isKept ? Buffer.from(bytes).toString('base64') : undefined };
      });
      const part = definition.parts[0] ?? '';
      const runners = hook.judge ? makeup.runnersJson : undefined;
      const {
        origin,
        source: { format },
      } = hook;
      return { makeup, protection: whole({ format, json, part, files, runners, origin }) };
    }),
    ...patterns.map(({ format, pattern: json }) => ({
      protection: whole({ format, json, part: partOfPattern(json), files: [] }),
    })),
  ];
}

export function isProtection(value: unknown): value is Protection {
  return (
    isObject(value) &&
    [value.mark, value.format, value.part].every((text) => typeof text === 'string') &&
    Array.isArray(value.files) &&
    value.files.every((file) => isObject(file) && typeof file.name === 'string')
  );
}

/** Undefined for a pattern. It has a key of its own, as the file may have another hook with its id. */
export function gateOfKept(
  { json, mark, runners, origin }: Protection,
  source: HookSource,
): Hook | undefined {
  if (!isObject(json)) return undefined;
  // It was valid when it was kept, and a later version's stricter rules must not take a guard away.
  const stored: object = { hooks: [json], runners };
  const file = unlessThrown(() => normalize(stored, source));
  const hook = file?.hooks[0];
  const keptRunners = runners && file?.runners;
  return (
    hook && {
      ...hook,
      key: `${hook.key}#${mark.slice(0, 8)}`,
      keptRunners,
      ...(origin && { origin }),
    }
  );
}

/** Whether all that it can do is to block, to ask or to redact. */
export function onlyTightens(hook: Hook): boolean {
  return isRule(hook) && hook.decision !== 'allow';
}

/** Whether it waits when git brings it. */
export function needsApproval(hook: Hook): boolean {
  return hook.background || (isAgentGate(hook) && !onlyTightens(hook));
}

/** Whether a rule plainly stops all that an earlier one did. */
export function covers(rule: Hook, earlier: Hook): boolean {
  const isWider = (now: string[] | undefined, then: string[] | undefined): boolean =>
    now === undefined || then === undefined
      ? now === then
      : then.every((entry, index) => now[index] === entry) ||
        (![...now, ...then].some(isNegated) && then.every((entry) => now.includes(entry)));
  const addsNegation = FILTERS.some((key) =>
    rule[key]?.slice(earlier[key]?.length).some(isNegated),
  );
  const compared = new Set<string>([...WORDING, ...FILTERS, 'except', 'decision']);
  const restOf = (hook: Hook): string =>
    hashOf(Object.fromEntries(Object.entries(hook).filter(([key]) => !compared.has(key))));
  return (
    onlyTightens(rule) &&
    onlyTightens(earlier) &&
    (rule.decision === earlier.decision || rule.decision === 'block') &&
    !addsNegation &&
    FILTERS.every((key) => isWider(rule[key], earlier[key])) &&
    (earlier.except?.some(isNegated)
      ? hashOf(rule.except) === hashOf(earlier.except)
      : (rule.except ?? []).every((entry) => earlier.except?.includes(entry))) &&
    restOf(rule) === restOf(earlier)
  );
}

function isNegated(entry: string): boolean {
  return entry.startsWith('!');
}

function marked(protection: Omit<Protection, 'mark'>): Protection {
  const { format, part, files, runners } = protection;
  const hashes = files.map(({ name, hash }) => [name, hash]);
  return { mark: hashOf(format, part, hashes, ...(runners ? [runners] : [])), ...protection };
}
