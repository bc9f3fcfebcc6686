import { isToolTrigger, type Trigger } from '../../model/triggers';
import { LeftOut, matchingAnywhere, type Matching, type Note } from './draft';

const READS = 'Read|Grep|Glob|LS';
const WRITES = 'Write|Edit|NotebookEdit';
/** Kiro's kinds of tool and its names for single ones. */
const NAMES = Object.entries({
  [READS]: 'read',
  [WRITES]: 'write',
  'WebFetch|WebSearch': 'web',
  Bash: 'shell execute_bash execute_cmd execute_pwsh',
  Read: 'fs_read read_file read_files read_multiple_files read_code',
  Write: 'fs_write',
  Edit: 'str_replace fs_append edit_code',
  Grep: 'grep_search grep',
  Glob: 'file_search glob',
  LS: 'list_directory',
  WebFetch: 'web_fetch',
  WebSearch: 'web_search remote_web_search',
}).flatMap(([ours, theirs]) => theirs.split(' ').map((name) => ({ name, ours })));
/** Kiro writes both `fs_write` and `fsWrite`. */
const fold = (name: string): string => name.replaceAll('_', '').toLowerCase();
const TOOLS = new Map([
  ...NAMES.map(({ name, ours }) => [fold(name), ours] as const),
  ['@mcp', 'mcp__.*'],
  ['@builtin', NAMES.map(({ ours }) => ours).join('|')],
]);
const KIRO_ONLY = ['spec', '@powers', 'deletefile'];

/** A matcher for these of Kiro's tool types, names or regexes. Undefined matches all. */
export function toolMatcher(entries: string[], note: Note): string | undefined {
  if (entries.length === 0 || entries.some((entry) => ['', '*', '.*'].includes(entry)))
    return undefined;
  const names = entries.flatMap(
    (entry) => /^\^?\(?([\w@|]+)\)?\$?$/.exec(entry)?.[1]?.split('|') ?? entry,
  );
  const parts = names.flatMap((name) => {
    const [, server, tool = '.*'] = /^@([\w-]+)(?:\/([\w.*-]+))?$/.exec(name) ?? [];
    if (KIRO_ONLY.includes(fold(name))) {
      note(`The tool type ${name} exists only in Kiro, and was dropped.`);
      return [];
    }
    const known = TOOLS.get(fold(name)) ?? (server && `mcp__${server}__${tool}`);
    if (known) return known.split('|');
    note(`${name} is no name of Kiro's own tools, so it is kept as a regex.`);
    return matchingAnywhere(name);
  });
  if (parts.length === 0) throw new LeftOut('It is for tools that exist only in Kiro.');
  return [...new Set(parts)].join('|');
}

/** The CLI's matchers have wildcards. */
export function cliToolMatcher(matcher: string, note: Note): string | undefined {
  const isWildcard = /^[\w*]+$/.test(matcher) && matcher !== '*' && matcher.includes('*');
  const regex = matcher.replace(/(?<=[^.])\*|^\*(?=.)/g, '.*');
  return toolMatcher([isWildcard ? `^${regex}$` : regex], note);
}

/**
 * Adds our names for the tools that a regex in the matcher means in Kiro. In its CLI, the two file
 * tools also edit, list and search.
 */
export async function withOurTools<Keys extends { trigger: Trigger; matcher?: string }>(
  keys: Keys,
  note: Note,
  matching: Matching,
  isOfCli = false,
): Promise<Keys> {
  const { trigger, matcher } = keys;
  if (matcher === undefined || !isToolTrigger(trigger)) return keys;
  const camel = (name: string): string => name.replace(/_./g, (end) => end.slice(1).toUpperCase());
  const matched = await matching(
    matcher,
    NAMES.flatMap(({ name }) => [name, camel(name)]),
  );
  const meant = NAMES.flatMap(({ name, ours }) =>
    matched.includes(name) || matched.includes(camel(name)) ? ours.split('|') : [],
  );
  if (meant.length > 0)
    note(`Its matcher fits Kiro's names for ${[...new Set(meant)].join(', ')}.`);
  const present = matcher.split('|');
  const wider = [READS, WRITES]
    .map((kind) => kind.split('|'))
    .filter(([first = '']) => isOfCli && [...present, ...meant].includes(first));
  const added = [...new Set([...wider.flat(), ...meant])].filter((name) => !present.includes(name));
  return { ...keys, matcher: [matcher, ...added].join('|') };
}
