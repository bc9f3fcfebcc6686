// Joins a hook file with its bases. The result is one file as it could have been written, so that
// validating, normalizing and holding it need know nothing of "extends".
import { isAbsolute, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { quote, suggest } from '../../base/suggest';
import { ACTION_CHOICES, ACTION_KEYS } from '../../model/hooks/actions';
import { formatDiagnostic, type JsonPath, type Problem } from '../../model/hooks/diagnostic';
import type { HookOrigin } from '../../model/hooks/origin';
import { parseTrigger } from '../../model/triggers';
import { readDeclared } from '../read-declared';
import type {
  DeclaredFile,
  DeclaredHook,
  HookFileJson,
  HookJson,
  Inherited,
  StepJson,
} from '../schema/hook-file';
import type { RunnerJson } from '../schema/runner';
import { entriesIn, isFound, type Base, type FoundBase } from './base';
import { scriptWordsOf } from './base-scripts';
import { shownName } from './reference';

const RULE_KEYS = ['guard', 'decision'] as const;
const NOT_READ = 'is read once the file is saved.';

/** Turns a problem within a value of the joined file into one of the file that is being joined. */
type Blame = (problem: Problem) => Problem;

interface Traced<Json> {
  json: Json;
  blame: Blame;
  origin?: HookOrigin;
}

interface Parts {
  settings: Omit<DeclaredFile, 'extends' | 'hooks' | 'runners' | 'secretPatterns'>;
  hooks: Map<string, Traced<HookJson>>;
  runners: Map<string, Traced<RunnerJson>>;
  patterns: Map<string, Traced<string>>;
  problems: Problem[];
}

interface Joined {
  json: HookFileJson;
  /** By id, for the hooks that are inherited. */
  origins: Map<string, HookOrigin>;
  /** Of the joining itself. They are the file's own, and need no `blame`. */
  problems: Problem[];
  /** Says where in the file a problem of `json` belongs. One of a base points at its entry of "extends". */
  blame: Blame;
}

export function inherit(file: DeclaredFile, bases: readonly Base[]): Joined {
  const { settings, problems, ...parts } = partsOf(file, bases);
  const [hooks, patterns] = [[...parts.hooks.values()], [...parts.patterns.values()]];
  return {
    json: {
      ...settings,
      hooks: hooks.map(({ json }) => json),
      runners: Object.fromEntries([...parts.runners].map(([name, { json }]) => [name, json])),
      secretPatterns: patterns.map(({ json }) => json),
    },
    origins: new Map(hooks.flatMap(({ json, origin }) => (origin ? [[json.id, origin]] : []))),
    problems,
    blame(problem) {
      const [list, key = '', ...path] = problem.path;
      const owner =
        list === 'runners'
          ? parts.runners.get(String(key))
          : (list === 'hooks' ? hooks : list === 'secretPatterns' ? patterns : [])[Number(key)];
      if (owner) return owner.blame({ ...problem, path });
      const isInherited = list !== undefined && !(list in file);
      return isInherited ? { ...problem, path: ['extends'], atKey: false } : problem;
    },
  };
}

function partsOf(file: DeclaredFile, bases: readonly Base[], place?: FoundBase): Parts {
  const { extends: written, hooks = [], runners = {}, secretPatterns = [], ...settings } = file;
  const all = noParts();
  for (const [index, entry] of entriesIn(file).entries()) {
    const path = Array.isArray(written) ? ['extends', index] : ['extends'];
    const base = bases.find((one) => one.entry === entry) ?? { entry, problem: NOT_READ };
    const name = `The base "${shownName(entry)}"`;
    if (isFound(base)) add(all, partsOfBase(base, path), path);
    else all.problems.push({ path, message: `${name} ${base.problem}` });
  }
  // Without all its bases, nothing can be said of what the file adjusts.
  if (all.problems.some(({ warning }) => !warning)) return all;

  Object.assign(all.settings, settings);
  for (const [index, json] of secretPatterns.entries())
    all.patterns.set(json, { json, blame: under(['secretPatterns', index]) });
  for (const [name, json] of Object.entries(runners)) {
    const runner = place ? { ...json, ...scriptsOf(json, place) } : json;
    all.runners.set(name, { json: runner, blame: under(['runners', name]) });
  }
  const ids = new Set<string>();
  for (const [index, hook] of hooks.entries()) {
    const blame = under(['hooks', index]);
    const joined = ids.has(hook.id)
      ? `The id ${quote(hook.id)} is used twice. Rename one of the hooks.`
      : joinHook(place ? placed(hook, place) : hook, all.hooks);
    ids.add(hook.id);
    if (typeof joined === 'string') all.problems.push(blame({ path: ['id'], message: joined }));
    else all.hooks.set(hook.id, { ...joined, blame });
  }
  return all;
}

/** `entry` is where the extending file names it. */
function partsOfBase(base: FoundBase, entry: JsonPath): Parts {
  const declared = readDeclared(base.bytes, base.path);
  const name = shownName(base.entry);
  const atEntry = (where: string, warning?: Problem['warning']): Problem => ({
    path: entry,
    warning,
    message: `In the base "${name}", at ${where}`,
  });
  if ('diagnostics' in declared) {
    const problems = declared.diagnostics.map((one) => atEntry(formatDiagnostic(one)));
    return { ...noParts(), problems };
  }
  const outward: Blame = (problem) =>
    atEntry(declared.document.locate([problem]).map(formatDiagnostic).join(), problem.warning);
  const { settings, hooks, runners, patterns, problems } = partsOf(declared.file, base.bases, base);
  const moved = <Json>(values: Map<string, Traced<Json>>): Map<string, Traced<Json>> =>
    new Map(
      [...values].map(([key, { json, blame, origin }]) => {
        const from = { name: origin?.name ?? name, path: origin?.path ?? base.path };
        return [key, { json, blame: (problem) => outward(blame(problem)), origin: from }];
      }),
    );
  const isBare =
    hooks.size + runners.size + patterns.size + problems.length === 0 &&
    Object.keys(settings).every((key) => /^(?:version$|[$_])/.test(key));
  const message = `The base "${name}" has no hooks, runners or settings, so it adds nothing. Check that ${base.path} is the file you mean.`;
  return {
    settings,
    hooks: moved(hooks),
    runners: moved(runners),
    patterns: moved(patterns),
    problems: isBare
      ? [{ path: entry, message, warning: 'CONFIG_SUSPECT' }]
      : problems.map(outward),
  };
}

/** A later base wins. Two may share a base, and then have the very same hooks. */
function add(all: Parts, base: Parts, entry: JsonPath): void {
  Object.assign(all.settings, base.settings);
  all.problems.push(...base.problems);
  for (const [id, hook] of base.hooks) {
    const earlier = all.hooks.get(id);
    if (earlier && !isDeepStrictEqual(earlier.json, hook.json)) {
      const message = `The hook ${quote(id)} of this base replaces that of "${earlier.origin?.name ?? ''}". If both are to run, rename one.`;
      all.problems.push({ path: entry, message, warning: 'CONFIG_SUSPECT' });
    }
    all.hooks.set(id, hook);
  }
  for (const [name, runner] of base.runners) all.runners.set(name, runner);
  for (const [pattern, traced] of base.patterns) all.patterns.set(pattern, traced);
}

/** A hook of the file's own, one that replaces or adjusts an inherited one, or why it can be none of these. */
function joinHook(
  own: DeclaredHook,
  inherited: Parts['hooks'],
): Omit<Traced<HookJson>, 'blame'> | string {
  const { id, trigger } = own;
  const earlier = inherited.get(id);
  const runs = [...ACTION_KEYS, 'steps' as const].some((key) => own[key] !== undefined);
  if (!earlier?.origin) {
    if (trigger !== undefined) return { json: { ...own, trigger } };
    const ids = [...inherited].flatMap(([other, { origin }]) => (origin ? other : []));
    return `No base has a hook ${quote(id)} to adjust, and a new hook needs a "trigger". ${suggest(id, ids)}`.trim();
  }
  // An id that is the same by chance must not take a base's guard away.
  if (trigger !== undefined && parseTrigger(trigger) !== parseTrigger(earlier.json.trigger))
    return `The base "${earlier.origin.name}" has a hook ${quote(id)} on another trigger. Rename this one.`;
  if (trigger !== undefined && (runs || RULE_KEYS.some((key) => own[key] !== undefined)))
    return { json: { ...own, trigger } };
  const kept = runs ? withoutAction(earlier.json, own) : earlier.json;
  const env = kept.env && own.env && { env: { ...kept.env, ...own.env } };
  const besideBase = kept.besideBase && { besideBase: { ...kept.besideBase, ...own.besideBase } };
  return {
    json: { ...kept, ...own, ...env, ...besideBase },
    origin: { ...earlier.origin, isAdjusted: true },
  };
}

/** What is left of a hook that gets another action: its filters and settings, and the options that still apply. */
function withoutAction(hook: HookJson, next: DeclaredHook): HookJson {
  const chosen = ACTION_CHOICES.find(({ key }) => next[key] !== undefined);
  const options = ACTION_CHOICES.flatMap((it) => it.options).filter(
    (option) => !chosen?.options.includes(option),
  );
  const ofAction = ['steps', 'shell', 'windows', 'besideBase', 'reason', 'except'];
  const gone = new Set<string>([...ACTION_KEYS, ...RULE_KEYS, ...ofAction, ...options]);
  return Object.fromEntries(Object.entries(hook).filter(([key]) => !gone.has(key))) as HookJson;
}

/** A base's hook, with its files named from the project. */
function placed(hook: DeclaredHook, base: FoundBase): DeclaredHook {
  const { steps, repositoryRoot } = hook;
  const withFiles = <Action extends StepJson>(action: Action): Action => {
    const moved = { ...action };
    for (const key of ['module', 'promptFile'] as const) {
      const path = action[key];
      if (path !== undefined && !isAbsolute(path)) moved[key] = posix.join(base.home, path);
    }
    return moved;
  };
  // A base cannot know how deep in its repository a project lies.
  const isTop = /^(?:\.|\$\{workspaceFolder\})\/?$/.test(repositoryRoot ?? '');
  return {
    ...withFiles(hook),
    ...(steps && { steps: steps.map(withFiles) }),
    ...(isTop && base.repositoryTop && { repositoryRoot: base.repositoryTop }),
    ...scriptsOf(hook, base),
  };
}

function scriptsOf(owner: object, { scripts, home }: FoundBase): Inherited {
  const own = scriptWordsOf(owner).filter((word) => scripts.includes(word));
  const besideBase = Object.fromEntries(own.map((word) => [word, posix.join(home, word)]));
  return own.length > 0 ? { besideBase } : {};
}

function under(parent: JsonPath): Blame {
  return (problem) => ({ ...problem, path: [...parent, ...problem.path] });
}

function noParts(): Parts {
  return { settings: {}, hooks: new Map(), runners: new Map(), patterns: new Map(), problems: [] };
}
