// lefthook.yml: for each of git's hooks, its `commands`, `scripts` and `jobs`.
import { posix } from 'node:path';
import { at, isObject, listAt, textAt, textOf } from '../../base/json';
import { quote } from '../../base/suggest';
import { isGateTrigger } from '../../model/triggers';
import type { HookJson } from '../schema/hook-file';
import { LeftOut, requireText, type Draft, type Note } from './draft';
import {
  argumentsOf,
  gistOf,
  gitKeys,
  keepShellVariables,
  refuseRefsOnStdin,
  type Site,
} from './git-hooks';
import { below, fromLefthook } from './globs';

type Json = Record<string, unknown>;

/** A job, with what it takes from its hook and its groups. */
interface Job extends Json {
  name: string;
}

const SECTIONS = ['commands', 'scripts', 'jobs'];
const UNSUPPORTED: Record<string, string> = {
  interactive: 'It is "interactive", and a gate has no terminal.',
  use_stdin: "It reads git's stdin, where a gate gets the event.",
  file_types: 'It has "file_types", which we cannot test. Choose its files by their names.',
};
const TEMPLATE = /(["']?)(?<!\$)\{(\w+)\}\1/g;

/** Undefined unless the file has lefthook's shape. Our own command is passed over. */
export function readLefthook(file: unknown, site: Site): Draft[] | undefined {
  if (!isObject(file)) return undefined;
  const hooks = Object.keys(file).filter((name) => SECTIONS.some((key) => at(file, name, key)));
  const elsewhere = ['extends', 'remotes'].filter((key) => file[key]);
  if (hooks.length + elsewhere.length === 0) return undefined;
  const drafts = hooks.flatMap((hook) =>
    jobsIn(file[hook] as Json, {})
      .filter(({ name }) => name !== 'agent-hooks')
      .map((job): Draft => ({
        name: job.name,
        identity: `${hook}/${job.name}`,
        convert: (note) => convert(file, hook, job, site, note),
      })),
  );
  const convertNothing = (): never => {
    throw new LeftOut('Other files are not followed. Import each of them by its name.');
  };
  return [
    ...drafts,
    ...elsewhere.map((name) => ({ name, identity: name, convert: convertNothing })),
  ];
}

/** In the order in which lefthook runs them. */
function jobsIn(group: Json, outer: Json): Job[] {
  const shared = inherit(outer, group);
  const named = (key: string): [string, Json][] =>
    Object.entries(isObject(group[key]) ? group[key] : {})
      .map(([name, job]): [string, Json] => [name, isObject(job) ? job : {}])
      .sort(
        ([a, one], [b, other]) =>
          rankOf(one) - rankOf(other) || a.localeCompare(b, 'en', { numeric: true }),
      );
  const jobs = [
    ...listAt(group, 'jobs').filter(isObject),
    ...named('scripts').map(([name, job]) => ({ ...job, name, script: name })),
    ...named('commands').map(([name, job]) => ({ ...job, name })),
  ] as Json[];
  return jobs.flatMap((job): Job[] => {
    const whole = { ...job, ...inherit(shared, job), parallel: group.parallel };
    if (isObject(job.group)) return jobsIn(job.group, whole);
    return [{ ...whole, name: textOf(job.name ?? job.script) || gistOf(textOf(job.run)) }];
  });
}

function rankOf({ priority }: Json): number {
  return Number(priority) || Number.MAX_SAFE_INTEGER;
}

function inherit(outer: Json, own: Json): Json {
  const joined = (key: string): unknown[] => [outer[key] ?? [], own[key] ?? []].flat();
  const { root = outer.root, files = outer.files } = own;
  const env = { ...(outer.env as object), ...(own.env as object) };
  const lists = ['glob', 'exclude', 'skip', 'only'].map((key): [string, unknown] => [
    key,
    joined(key),
  ]);
  const isRegex = typeof own.exclude === 'string' && /[\\^$|(]/.test(own.exclude);
  return {
    ...Object.fromEntries(lists),
    root,
    files,
    env,
    excludesByRegex: isRegex || outer.excludesByRegex,
  };
}

function convert(file: Json, hook: string, job: Job, site: Site, note: Note): Omit<HookJson, 'id'> {
  const keys = gitKeys(hook, site, note);
  for (const [key, why] of Object.entries(UNSUPPORTED)) if (job[key]) throw new LeftOut(why);
  if (job.fail_text) note('Its "fail_text" was dropped.');
  const root = posix.join(site.folder, textOf(job.root), '.');
  const stageFixes = job.stage_fixed === true && hook === 'pre-commit';
  const env = Object.entries(job.env as Json).map(
    ([name, value]) => [name, textOf(value)] as const,
  );
  const script = posix.relative(
    root,
    posix.join(site.folder, textAt(file, 'source_dir') ?? '.lefthook', hook, textOf(job.script)),
  );
  return {
    ...keys,
    ...conditionsOf(job, note),
    files: filesOf(job, site, file.glob_matcher === 'doublestar'),
    command: commandOf(file, hook, job, script),
    cwd: root === '.' ? undefined : root,
    env: env.length > 0 ? Object.fromEntries(env) : undefined,
    stageFixes: stageFixes || undefined,
    parallel: (job.parallel === true && !stageFixes && isGateTrigger(keys.trigger)) || undefined,
  };
}

function commandOf(file: Json, hook: string, job: Job, script: string): string {
  const run =
    job.script === undefined
      ? requireText(job.run, 'run')
      : `${textOf(job.runner)} './${script.replaceAll("'", String.raw`'\''`)}' ${job.args === undefined ? '{0}' : ''}`;
  const whole = `${run} ${textOf(job.args)}`
    .replace(/\{(\w+)\}/g, (all, name: string) => textAt(file, 'templates', name) ?? all)
    .trim();
  refuseRefsOnStdin(hook, whole);
  return keepShellVariables(whole)
    .replace(TEMPLATE, (all, mark: string, name: string) => {
      if (name === 'staged_files' || name === 'push_files') return '${files}';
      if (name === '0') return argumentsOf(hook).join(' ');
      if (/^\d$/.test(name)) return mark + (argumentsOf(hook)[Number(name) - 1] ?? '') + mark;
      if (!['files', 'all_files', 'cmd'].includes(name)) return all;
      throw new LeftOut(
        `We have no variable for ${quote(`{${name}}`)}. Make its command list its own files.`,
      );
    })
    .trim();
}

/** A job's `root` narrows its files, though its globs still start at the top. */
function filesOf(job: Job, { folder }: Site, isDoublestar: boolean): string[] | undefined {
  if (job.excludesByRegex)
    throw new LeftOut('Its "exclude" is a regex. Make it a list of globs, and import again.');
  const globs = (key: string): string[] =>
    listAt(job, key).map((glob) => fromLefthook(textOf(glob), isDoublestar));
  const root = posix.join(textOf(job.root), '.');
  const [taken, excluded] = [globs('glob'), globs('exclude')];
  if (taken.length + excluded.length === 0 && root === '.') return undefined;
  const narrowed = (taken.length > 0 ? taken : ['*']).map((glob) =>
    glob.startsWith('*') ? below(root, glob) : glob,
  );
  return [...narrowed, ...excluded.map((glob) => `!${glob}`)].map((glob) => below(folder, glob));
}

function conditionsOf(job: Job, note: Note): Pick<HookJson, 'enabled' | 'when'> {
  const [skip, only] = [listAt(job, 'skip'), listAt(job, 'only')];
  const refs = (list: unknown[]): string[] => list.flatMap((each) => textAt(each, 'ref') ?? []);
  const others = (list: unknown[]): unknown[] =>
    list.filter((each) => typeof each !== 'boolean' && textAt(each, 'ref') === undefined);
  if (others(only).length > 0)
    throw new LeftOut('Its "only" names more than branches, which we cannot test.');
  if (others(skip).length > 0)
    note(`It now also runs where its "skip" says ${others(skip).map(textOf).join(' or ')}.`);
  const branches = [...refs(only), ...refs(skip).map((ref) => `!${ref}`)];
  return {
    enabled: skip.includes(true) ? false : undefined,
    when: branches.length > 0 ? { branches } : undefined,
  };
}
