// A `matcher` for a tool's name, as people write it who know an agent's permissions or wildcards.
import { distance } from 'fastest-levenshtein';
import { quote, suggest } from '../../base/suggest';
import { isCommonProgram } from './commands';
import { refused, spelled, splitOutside, unwrapped, type Meaning, type Stance } from './meaning';

/** Our name for each spelling of an agent's tool, in lower case. */
export type ToolSpellings = ReadonlyMap<string, string>;

/** The names under which every agent's tools arrive. */
export const COMMON_TOOLS =
  'Bash Read Write Edit NotebookEdit Grep Glob LS WebFetch WebSearch Agent'.split(' ');
const OWN_TOOLS = `PowerShell Monitor MultiEdit NotebookRead TodoWrite TodoRead Skill SlashCommand
  BashOutput KillShell KillBash ExitPlanMode EnterPlanMode AskUserQuestion ToolSearch LSP`.split(
  /\s+/,
);
/** Names from older versions, from settings and from Kiro, under which no call arrives. */
const FORMER_NAMES = new Map(
  Object.entries({
    Bash: 'executebash sh terminal',
    Read: 'fsread',
    Write: 'fswrite',
    Edit: 'strreplace',
    Agent: 'task subagent',
    WebFetch: 'fetch',
  }).flatMap(([name, all]) => all.split(' ').map((former) => [former, name] as const)),
);
/** These are one slip away from a common name, and may well be tools of one's own. */
const WORDS = /^(?:Base|Batch|Exit|Real|Ready|Reader|Writer|White|Globe|Grip|Grey|Editor)$/;
const FILE_TOOLS: Record<string, ['reads' | 'writes', string] | undefined> = {
  Read: ['reads', 'Read|Grep|Glob'],
  Write: ['writes', 'Write|Edit|NotebookEdit'],
  Edit: ['writes', 'Write|Edit|NotebookEdit'],
  MultiEdit: ['writes', 'Write|Edit|NotebookEdit'],
};

interface ToolMeaning extends Meaning {
  /** What a permission such as `Bash(git push:*)` says of the call. Its entries are as written. */
  call?: { key: 'commands' | 'reads' | 'writes'; entries: string[] };
}

/** The entries are alternatives of a regex. */
export function readToolMatcher(
  written: string,
  stance: Stance,
  tools: ToolSpellings,
): ToolMeaning {
  const names = namesIn(written, tools);
  const permissions = names.map((name) => permissionIn(name, stance, tools));
  const [first] = permissions.filter((one) => one !== undefined);
  if (first) {
    if (!first.call) return first;
    const { key } = first.call;
    if (!permissions.every((one) => one?.call?.key === key))
      return refused(
        `A "matcher" holds only names of tools. Make a hook of its own with "${key}": ${spelled(first.call.entries)}.`,
      );
    const entries = permissions.flatMap((one) => one?.call?.entries ?? []);
    return { ...first, call: { key, entries } };
  }
  const read = names.map((name) => readName(name, names, stance, tools));
  const isList = names.join('|') !== written && /[\s,;{"'`/]|\w\+[A-Z]/.test(written);
  const entries = [...new Set(read.flatMap((one) => one.entries))];
  return (
    read.find(({ error }) => error !== undefined) ?? {
      entries,
      isMisspelt: isList || read.some(({ isMisspelt }) => isMisspelt),
      warning: read.find(({ warning }) => warning)?.warning,
    }
  );
}

/** The alternatives of a regex, or the items of a list. */
function namesIn(written: string, tools: ToolSpellings): string[] {
  const text = unwrapped(written).replace(/^\/(.+)\/i?$/, '$1');
  const [, listed] = /^(?:\^?\((?:\?:)?|\{|\[(?=.*,))([\w\s"',|*.-]+)[)}\]]\$?$/.exec(text) ?? [];
  const parts = splitOutside(listed ?? text, /[|,;\n]/y).map(unwrapped);
  const names = parts.flatMap((part) => {
    const words = part.split(/\s+(?:or|and|&&?|\+)\s+|\s+|[/+]/);
    return words.every((word) => commonName(word, tools) ?? word.startsWith('mcp__'))
      ? words
      : part;
  });
  const [head = ''] = names;
  // A leading flag such as `(?i)` holds for all the alternatives, and a regex may be empty.
  return head === '' || /^\(\?[a-z]+\)/.test(head) ? [written] : names;
}

function commonName(word: string, tools: ToolSpellings): string | undefined {
  const key = word.toLowerCase();
  const bare = key.replace(/_|tool$/g, '');
  return (
    [...COMMON_TOOLS, ...OWN_TOOLS].find((name) => name.toLowerCase() === bare) ??
    tools.get(key) ??
    FORMER_NAMES.get(bare) ??
    [...tools].find(([own]) => own.replaceAll('_', '') === bare)?.[1]
  );
}

function permissionIn(text: string, stance: Stance, tools: ToolSpellings): ToolMeaning | undefined {
  const [, word = '', inner = ''] =
    /^(\w+) ?\((.+)\)$/.exec(text) ?? /^(Bash): ?([a-z].*)$/.exec(text) ?? [];
  const name = commonName(word, tools);
  // As a regex, `Task(Create|Update)` names tools.
  if (name === undefined || /^(?:\*|\.\*|\?.*|_[\w|]*|[A-Z]\w*\|[\w|]*)$/.test(inner))
    return undefined;
  if (name === 'Bash' || name === 'PowerShell')
    return { entries: [name], isMisspelt: true, call: { key: 'commands', entries: [inner] } };
  const [key, kind] = FILE_TOOLS[name] ?? [];
  if (key === undefined || kind === undefined)
    return refused(
      `A "matcher" sees only the tool's name. Write ${spelled([name])}, and test its arguments in a "module".`,
    );
  const entries = stance === 'stops' ? [kind, 'Bash'] : [kind];
  return { entries, isMisspelt: true, call: { key, entries: [inner] } };
}

function readName(written: string, all: string[], stance: Stance, tools: ToolSpellings): Meaning {
  const name = written
    .replace(/^(\w+)(?:\(\*?\)|:\*)$/, '$1')
    .replace(/^\^([\w-]+)\$$/, '$1')
    .replace(/^MCP__|^mcp:/, 'mcp__')
    .replace(/^(?:Notebook|Web|Todo|mcp)$/, '$&*');
  const mended = (entry: string): Meaning => ({
    entries: [entry],
    isMisspelt: entry !== written && `^${entry}$` !== written,
  });
  if (name === '*') return mended('.*');
  if (name.startsWith('!'))
    return refused('In a "matcher", ! does not exclude. List the tools that should match.');
  if (
    /^[\w./*-]*(?:\*\.|\/\*)[\w./*]*$|^\.\w+$|^(?:\.\*)?\\\.\w+/.test(name) &&
    !name.startsWith('mcp')
  )
    return refused(
      `A "matcher" sees only the tool's name. For a glob, use "files", "reads" or "writes".`,
    );
  if (/[\p{L}\d] [\p{L}\d.*/~-]|\\s/u.test(name) && !name.startsWith('(?')) {
    const words = name
      .replace(/^Bash:? /, '')
      .replace(/\\s[+*]?/g, ' ')
      .replace(/^\^|^\.\*|\.\*$/g, '');
    return refused(
      `A "matcher" sees only the tool's name. For a command, write "commands": ${spelled([words])}.`,
    );
  }
  if (/^\^?mcp__(?:(?:(?!__)[\w-])*|[\w-]+__)$/.test(name))
    return mended(`${name.replace(/^\^/, '').replace(/(?<!__)$/, '__')}.*`);
  if (/^[\w*-]+$/.test(name) && name.includes('*')) {
    const entry = name.replace(/\*+/g, '.*');
    // As a regex, `Bash*` matches `Bash` too.
    if (stance === 'permits' && COMMON_TOOLS.includes(name.slice(0, -1))) return mended(name);
    return mended(entry);
  }
  if (!/^[\w-]+$/.test(name) || name.startsWith('mcp_'))
    return mended(name.replace(/(?<=_)\*/g, '.*'));
  const meaning = readWord(name, all, stance, tools);
  return { ...meaning, isMisspelt: meaning.isMisspelt ?? mended(name).isMisspelt };
}

function readWord(name: string, all: string[], stance: Stance, tools: ToolSpellings): Meaning {
  const meant = commonName(name, tools);
  if (meant === name || (meant !== undefined && all.includes(meant))) return { entries: [name] };
  if (meant === undefined) {
    const near = [...COMMON_TOOLS, 'Task', 'MultiEdit'].find((known) => isSlipFor(name, known));
    const unknown = `No agent that we know has a tool ${quote(name)}.`;
    const own = `For a tool of your own by that name, write "[${name.charAt(0)}]${name.slice(1)}".`;
    if (near !== undefined) return refused(`${unknown} Did you mean "${near}"? ${own}`);
    if (stance !== 'stops' || /[_-]/.test(name)) return { entries: [name] };
    if (isCommonProgram(name))
      return refused(`${unknown} For the program, write "commands": ${quote(name)}. ${own}`);
    return { entries: [name], warning: `${unknown} ${suggest(name, COMMON_TOOLS)} ${own}` };
  }
  const isSameWord = name.toLowerCase() === meant.toLowerCase() || name === 'Task';
  if (stance === 'stops' || (stance === 'runs' && isSameWord)) return { entries: [meant, name] };
  if (isSameWord && !tools.has(name)) return { entries: [meant], isMisspelt: true };
  // A script may count on the arguments of one agent's tool, or be a tool of one's own.
  const warning = `"${name}" misses other agents' tools of its kind, which all arrive as "${meant}". Match that.`;
  return { entries: [name], warning };
}

/** One letter is wrong, missing or extra, or two are swapped. Another first letter makes another word. */
function isSlipFor(name: string, known: string): boolean {
  const [typed, right] = [name.toLowerCase(), known.toLowerCase()];
  if (right.length < 4 || WORDS.test(name)) return false;
  const isSwap = Array.from(typed).some(
    (char, at) => typed.slice(0, at) + typed.charAt(at + 1) + char + typed.slice(at + 2) === right,
  );
  return isSwap || (distance(typed, right) === 1 && typed.startsWith(right.charAt(0)));
}
