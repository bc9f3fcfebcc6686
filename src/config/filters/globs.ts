// A glob, as people write it who know shells, regexes, Windows or an agent's permissions.
import { refused, spelled, splitOutside, unwrapped, type Meaning, type Stance } from './meaning';

const HOME =
  /^(?:\$\{?(?:env:)?(?:HOME|USERPROFILE|userHome)\}?|%(?:USERPROFILE|HOME)%|~)(?:[/\\]|$)/i;
const PROJECT =
  /^\$\{?(?:workspace(?:Folder|Root)|(?:CLAUDE|GEMINI)_PROJECT_DIR|PWD|cwd|\(pwd\))\}?(?:[/\\]|$)/;
/** Some frameworks name files `$id.tsx`. */
const VARIABLE = /\$\{[\w:]+\}|^\$(?:env:\w+|[A-Z][A-Z_]+)(?:[/\\]|$)|^%\w+%/;
const REGEX =
  /^\^|(?<![~\\])\$$|\.[*+]\\\.|(?:^|\/)\.\+|\\[dw][+{]|\(\?|\[\^\/\][*+]|-\w\]\+|^\.\*\/.*\.\*$/;
/** A backslash in front of these can only be Windows', since they need no escape. */
const WINDOWS = /\\[\p{L}\d_]|[\w*.:]\\(?:\*|$)|\\\.\w+\\/u;
const CLASS_NAMES = 'alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit';
const LONE_CLASS = new RegExp(`(?<!\\[[^\\]]*|:\\])\\[:(?:${CLASS_NAMES}):\\]`, 'g');
const UNKNOWN_CLASS = new RegExp(`\\[:(?!(?:${CLASS_NAMES}):)\\w+:\\]`);
const EXTENSION =
  /^\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|c|h|cpp|cs|php|sh|sql|json|ya?ml|toml|md|txt|csv|css|html|pem|key|lock|log|tf)$/;
/** A route's folder or file, such as `[id]` or `[...slug]`. */
const ROUTE =
  /(?<=\/)\[\[?(?:\.\.\.\w+|[a-z]\w*(?:Id|_id)|id|slug|locale|lang|name)\]\]?(?=[/.]|$)/g;
const DOTFILES_OR_REGEX = /^[\w/-]*\w\/\.\*$|^\.\*[\w-]+\.\*$|^\.\*\.(?:sql|env|pem|key|[jt]s|py)$/;
const SEPARATOR = /[,;|\n]/y;
/** Most globs can mean only what they say. To ask each for its other meanings was half of a large file's load. */
const ORDINARY =
  /^!?(?:(?:[\w-]+|\*\*?)\/)*(?:\*\*|(?:[\w-]+|\*)(?:\.\w+)*(?:\.\{\w+(?:,\w+)+\})?)$/;

export function readGlob(written: string, stance: Stance): Meaning {
  if (ORDINARY.test(written)) return { entries: [written] };
  const text = /\\ $/.test(written) ? written : unwrapped(written);
  const [, inner] = /^(?:Read|Edit|Write|Glob)\((.+)\)$/.exec(text) ?? [];
  if (inner !== undefined) return refused(`Give the glob alone: ${spelled([inner])}.`);
  const { parts, isCertain } = listIn(text);
  const read = parts.map((part) => readOne(part, stance));
  const error = read.find((one) => one.error !== undefined);
  const entries = read.flatMap((one) => one.entries);
  if (!isCertain && stance !== 'permits') return { entries: [text, ...entries] };
  if (!isCertain) {
    const warning = `This is taken for one name. For several, write ${spelled(parts)}. For one, put \\\\ before each separator.`;
    return { entries: [text], warning };
  }
  if (error) return error;
  const isMisspelt = parts[0] !== written || read.some((one) => one.isMisspelt);
  // A plain path with a comma in it may still be that of one file.
  if (parts.length > 1 && stance !== 'permits' && !/[*!]/.test(text)) entries.push(text);
  return { entries, isMisspelt, warning: read.find(({ warning }) => warning)?.warning };
}

/** A name may hold a comma or a space. It seldom does so between two globs or two paths. */
function listIn(text: string): { parts: string[]; isCertain: boolean } {
  const [, array] = /^\[\s*(["'].*["'])\s*\]$/.exec(text) ?? [];
  const [, start, endings = ''] = /^([^,]*\*\.)(\w+(?:, ?\w+)+)$/.exec(text) ?? [];
  if (start !== undefined)
    return { parts: endings.split(/, ?/).map((ending) => start + ending), isCertain: true };
  const parts = splitOutside(array ?? text, SEPARATOR).map(unwrapped);
  if (parts.length > 0 && parts[0] !== text && !parts.includes('*')) {
    const arePaths = parts.every((part) => /[*/.]/.test(part));
    const isCertain = array !== undefined || arePaths || /[|\n]|(?:\/\*+|\*\.\w+)[,;]/.test(text);
    return { parts, isCertain };
  }
  const words = splitOutside(text, /\s+(?:(?:and|or)\s+)?/y);
  const areGlobs = words.every((word) => /(?:\*\.[\w{},]+|\/\**)$|^\.[\w.*]+$/.test(word));
  const areFiles = words.every((word) => /\w\.[a-z]+$/.test(word));
  if (words.length > 1 && (areGlobs || areFiles)) return { parts: words, isCertain: areGlobs };
  return { parts: [text], isCertain: true };
}

function readOne(written: string, stance: Stance): Meaning {
  const [, not = '', body = ''] = /^(!?)\s*([^]*)$/.exec(written) ?? [];
  const rooted = body
    .replace(/^file:\/\/|(?<=\*):\*$|(?<=\*|\*\.\w+) +# .*/g, '')
    .replace(/\/\.\.\.$/, '/**')
    .replace(HOME, '~/')
    .replace(PROJECT, './');
  const error = errorIn(rooted);
  if (error !== undefined) return refused(error);
  const glob = (WINDOWS.test(rooted) ? rooted.replace(/\\+/g, '/') : rooted)
    .replace(/^(?=[a-zA-Z]:\/)/, '/')
    .replace(/^\.\/$/, './**')
    .replace(/[@+]?\(([^()]*\|[^()]*)\)|(?<=\.)\[(\w+(?:[,|] ?\w+)+)\]/g, '{$1$2}')
    .replace(/\{[^{}]*[,|][^{}]*\}/g, (group) => group.replace(/\s*\|\s*|,\s+(?=\S)/g, ','))
    .replace(/(?<=\*\.)\{(\w+)\}/, '$1');
  const isMisspelt = not + glob !== written;
  // An exclusion lets a call through, so it gets no further meanings.
  if (not !== '' || stance === 'permits') return { entries: [not + glob], isMisspelt };
  const others = [glob.replace(ROUTE, (name) => name.replace(/[[\]]/g, '\\$&'))];
  if (EXTENSION.test(glob)) others.push(`*${glob}`);
  if (/\w\\\.\w/.test(glob)) others.push(glob.replace('\\', '/'));
  let warning: string | undefined;
  if (stance === 'stops' && DOTFILES_OR_REGEX.test(glob)) {
    const anyText = glob.replace('/.*', '/**').replaceAll('.*', '*');
    others.push(anyText);
    warning = `Here .* is taken for any text. Write ${spelled([anyText])} for that, or ${spelled([glob.replace('.*', '[.]*')])} for names that start with a dot.`;
  } else if (/\/\*\*\.\w/.test(glob)) {
    warning = `As in .gitignore, ** spans folders only between slashes. For any depth, write ${spelled([glob.replace('/**.', '/**/*.')])}.`;
  }
  return { entries: [...new Set([glob, ...others])], isMisspelt, warning };
}

function errorIn(glob: string): string | undefined {
  if (VARIABLE.test(glob))
    return 'Globs take no variables. They start at the workspace folder, or with ~/ at your home folder.';
  if (REGEX.test(glob)) {
    const guess = globOfRegex(glob);
    return `This is a regular expression. Write a glob, such as ${spelled([guess ?? 'src/**/*.ts'])}.`;
  }
  if (/.!\(/.test(glob))
    return 'Globs have no !(…). Exclude with a further glob, as in ["src/**", "!*.test.ts"].';
  if (glob.search(LONE_CLASS) >= 0)
    return `A class stands inside brackets of its own. Write ${spelled([glob.replace(LONE_CLASS, '[$&]')])}.`;
  if (UNKNOWN_CLASS.test(glob))
    return `Unknown class of characters. Expected one of: ${CLASS_NAMES.replaceAll('|', ', ')}.`;
  const count = (mark: RegExp): number => glob.replace(/\\./g, '').match(mark)?.length ?? 0;
  return glob.includes(',') && count(/\{/g) > count(/\}/g)
    ? 'A brace is not closed. Write a glob such as "*.{ts,tsx}".'
    : undefined;
}

/** Undefined unless the regex is a simple one. */
function globOfRegex(regex: string): string | undefined {
  const glob = regex
    .replace(/^\^|\$$/g, '')
    .replace(/\/\.[*+]$/, '/**')
    .replace(/(?<!\\)\.[*+]/g, '*')
    .replace(/^(?=\\\.)/, regex.startsWith('^') ? '' : '*')
    .replace(/\\([./])/g, '$1')
    .replace(/\(([\w|-]+)\)/g, (_all, words: string) =>
      words.includes('|') ? `{${words.replaceAll('|', ',')}}` : words,
    );
  return /^[\w*./{},-]+$/.test(glob) ? glob : undefined;
}

/** A branch's name holds no space, `^` or `\`, and none of its parts starts with a dot. */
export function readBranches(written: string, stance: Stance): Meaning {
  const read = splitOutside(unwrapped(written), /[,;|\s]/y).map((part): Meaning => {
    const [, not = '', name = ''] = /^(!?)([^]*)$/.exec(part) ?? [];
    if (/[\^\\]|\$$|\.\+/.test(name)) {
      const guess = globOfRegex(name) ?? 'feature/*';
      return refused(`This is a regular expression. Write a glob, such as ${spelled([guess])}.`);
    }
    const glob = name
      .replace(/^refs\/heads\//, '')
      .replace(/(?<=^|[/_-])\.\*/g, '*')
      .replace(/\(([^()]*\|[^()]*)\)/g, (_all, words: string) => `{${words.replaceAll('|', ',')}}`)
      .replace(/,\s+/g, ',');
    const others = [
      glob.replace(/^(?:refs\/remotes\/)?origin\//, ''),
      glob.replace(/(?<=[a-z])\.\*$/, '*'),
    ];
    return {
      entries: not !== '' || stance === 'permits' ? [not + glob] : [...new Set([glob, ...others])],
    };
  });
  const entries = read.flatMap((one) => one.entries);
  return (
    read.find(({ error }) => error !== undefined) ?? {
      entries,
      isMisspelt: !entries.includes(written),
    }
  );
}
