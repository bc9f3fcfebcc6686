// An entry of `commands`, as people write it who know regexes, shells or an agent's permissions.
import { alternativesOf, refused, spelled, unwrapped, type Meaning, type Stance } from './meaning';

const PLAIN_WORDS = 'Each entry of "commands" is one command in plain words, with * for any text.';
const EXAMPLE = ['npm publish', 'git push --force'];
const QUOTED = /"[^"]*"|'[^']*'/g;

/** No subcommand of these has a colon or a dot in its name. */
const WITH_SUBCOMMANDS = 'git|npm|docker|podman|kubectl|helm|cargo|go|pip3?|gh|terraform|aws|brew';
const COMMON = `${WITH_SUBCOMMANDS}|yarn|pnpm|bun|npx|rm|sudo|curl|wget|ssh|chmod|make`;
const IS_COMMON = new RegExp(`^(?:${COMMON})$`, 'i');
/** What ends here cannot go on with `:` or `.` in a real command. */
const CLOSED = new RegExp(`^(?:[\\w-]+|(?:${WITH_SUBCOMMANDS}) [\\w-]+|.* --?[a-zA-Z][\\w-]*)$`);
const LIST = new RegExp(`[|;]|&&|,\\s|^[^\\s,]*,|,(?:${COMMON})\\b\\s`);
const REGEX =
  /^\^|\$$|\\[sb]|\\[wd][+*]|\\\.\w*(?:\s|$)|\.\+|\(\?|[\])][?+*](?:\s|$)|\s--?\[|^\/.* .*\/i?$/;
/** Optional parts, alternatives in words, labels and comments. */
const PROSE = new RegExp(
  `\\s[([]-|\\s\\(\\w|\\w\\?$|\\s#\\s|\\s&$|\\s(?:or|and) (?:${COMMON})\\s|^\\w+: |^(?:regex|re|glob):|^Bash$|^(?:git|npm) \\w+(?:/\\w+|:$)`,
);
const REDIRECTION = /(?:^|\s)(?:\d?>|<\s)/;
const PLACEHOLDER = /\s(?:<[\w -]+>|\[[a-z]+(?:\.\.\.)?\]|(?<!^go .*)\.\.\.|…)(?=\s|$)/g;
const WITHOUT_PROGRAM =
  /^(?:force[ -])?(push|commit|rebase|checkout|publish|reset(?= --hard))(?= |$)/;
const SQL = /^(?:drop (?:table|database|schema)|delete from|truncate table|alter table)\b/i;
/** These take `.*` for the files whose names start with a dot. */
const TAKES_DOTFILES = /^(?:rm|cp|mv|cat|ls|chmod|chown|git add) (?:.* )?\.\*(?: |$)/;

export function readCommand(written: string, stance: Stance): Meaning {
  const text = tidied(written);
  const choices = /\{[^{}]*,/.test(bareOf(text)) ? alternativesOf(text) : [text];
  if (!choices) return refused('This has too many alternatives. Use * for some of them.');
  const lines = choices.flatMap((choice) => choice.split(/\s*\n\s*/));
  const error = lines.map((line) => errorIn(line, stance)).find(Boolean);
  if (error !== undefined) return refused(error);
  const plain = lines.map(plainly);
  const entries = [
    ...new Set(stance === 'permits' ? plain : plain.flatMap((one) => wider(one, stance))),
  ];
  const warning =
    stance === 'stops' && TAKES_DOTFILES.test(bareOf(text))
      ? `Here .* is taken for any text. Write * for that, or '.*' in quotes for names that start with a dot.`
      : undefined;
  return { entries, isMisspelt: plain.length > 1 || plain[0] !== written.trim(), warning };
}

/** Without what a copy from a document or a terminal brings along. */
function tidied(written: string): string {
  const text = written.trim().replace(/[“”]/g, '"');
  return (text.includes('/') && !text.startsWith('`') ? text : unwrapped(text))
    .replace(/^\$ /, '')
    .replace(/(?<=\s)[–—]-?(?=\w)/g, '--')
    .replace(PLACEHOLDER, ' *');
}

function bareOf(text: string): string {
  return text.replace(QUOTED, '""');
}

function errorIn(text: string, stance: Stance): string | undefined {
  const bare = bareOf(text);
  if (/\|\s*(?:sudo )?(?:ba|z)?sh\b/.test(bare))
    return `${PLAIN_WORDS} To stop a download from being run, use "guard": "destructive-commands".`;
  if (/^\w+\(/.test(bare) || [LIST, REGEX, PROSE].some((form) => form.test(bare)))
    return `${PLAIN_WORDS} Write ${suggestion(text)}.`;
  if (REDIRECTION.test(bare))
    return 'A redirection is no part of a command. Name its file in "writes" or "reads".';
  if (/^!\S/.test(bare))
    return 'In "commands", ! does not exclude. List the commands that should match.';
  if (SQL.test(text))
    return `This is no program. To find the text in any command, write ${spelled([`*${text}*`])}.`;
  const [, subcommand] = WITHOUT_PROGRAM.exec(text) ?? [];
  if (subcommand !== undefined) {
    const words = text.replace(/^force[ -]push/, 'push --force');
    const program = subcommand === 'publish' ? 'npm' : 'git';
    return `Each entry is a whole command, from its program on. Write ${spelled([`${program} ${words}`])}.`;
  }
  if (stance === 'permits' && /^\w+=/.test(text))
    return 'A variable in front can change what a command runs, so it cannot be let through. Put both in a script, and name that.';
  return undefined;
}

/** The plain words for a list, a simple regex or an agent's permission. */
function suggestion(text: string): string {
  const inner = text
    .replace(/\b[A-Za-z_]+\(([^()]*)\)/g, (all, words: string, at: number) =>
      at === 0 || /[,|]\s*$/.test(text.slice(0, at)) ? words : all,
    )
    .replace(/^\/(.*)\/i?$/, '$1')
    .replace(/\\s[+*]?/g, ' ')
    .replace(/\\b|^\^|\$$/g, '')
    .replace(/\.[*+]/g, '*')
    .replace(
      /\((?:\?:)?([^()]*\|[^()]*)\)/g,
      (_all, words: string) => `{${words.replaceAll('|', ',')}}`,
    );
  const entries = (alternativesOf(inner) ?? [])
    .flatMap((one) => one.split(/\s*(?:[|;,]|&&)+\s*/))
    .filter(Boolean)
    .map(plainly);
  const isPlain =
    entries.length > 0 &&
    entries.every((one) => /^(?!\* -)[\w *:./=@~-]+$/.test(one) && !PROSE.test(one));
  return isPlain ? spelled(entries) : `a list such as ${spelled(EXAMPLE)}`;
}

export function isCommonProgram(name: string): boolean {
  return IS_COMMON.test(name);
}

/** Mends what can only be a slip. */
function plainly(text: string): string {
  const [written = '', ...rest] = withoutOpenEnd(text).split(' ');
  const program = written.replace(/\.(?:exe|cmd)$/i, '');
  const line = [program, ...rest].join(' ');
  if (program.startsWith('-')) return `* ${line}`;
  if (!isCommonProgram(program) || program === program.toLowerCase()) return line;
  return line.replace(/^\w+(?: [A-Z][a-zA-Z]+(?= |$))?/, (start) => start.toLowerCase());
}

/** Agents end a prefix with `:*`, and regexes with `.*`. After `npm run deploy`, those are part of a name. */
function withoutOpenEnd(text: string): string {
  const start = text.replace(/(?<=\S)(?::| ?\.)\*$/, '');
  const isProgramFamily = text === `${start}.*` && !start.includes(' ') && !isCommonProgram(start);
  return CLOSED.test(start) && !isProgramFamily && !TAKES_DOTFILES.test(text) ? start : text;
}

/** The entry, and what else its author may have meant. */
function wider(text: string, stance: Stance): string[] {
  const entries = [text];
  const add = (change: (entry: string) => string): void =>
    void entries.push(...entries.map(change));
  // In `git.*push`, the regex stands for what lies between two words.
  add((entry) => entry.replace(/^([\w -]*\w) ?\.\* ?(?=[\w-])/, '$1 '));
  if (text.startsWith('* -')) add((entry) => `${entry} *`);
  if (stance === 'stops' || !TAKES_DOTFILES.test(text))
    add((entry) =>
      entry.replace(/"[^"]*"|'[^']*'|(?<!\*|[~.]\/)\.\*/g, (part) => (part === '.*' ? '*' : part)),
    );
  if (stance === 'stops' || !/ run(?:-script)? \S+$/.test(text))
    add((entry) => entry.replace(/(?<=[\w/.-]):\*$/, ''));
  // To an agent, `git push *` is also the bare command, and `--force*` that flag in any place.
  add((entry) => (entry.startsWith('* ') ? entry : entry.replace(/(?<=\S) \*+$/, '')));
  add((entry) => entry.replace(/(?<= -[\w-]+)\*/g, ''));
  add((entry) => entry.replace(/ (?=--\w[\w-]*\*$)/, ' *'));
  return entries;
}
