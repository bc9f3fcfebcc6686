import type { Found } from '../finder';

/**
 * How sure the syntax is that the value is literal text. In a `variable` of the environment it is a
 * setting for certain. A `setting` or a `string` is literal, but may be a label. A `line` such as
 * `name: value` may also be code, and so may an `inline` one. A `spaced` one may be prose.
 */
export type Syntax = 'variable' | 'setting' | 'string' | 'line' | 'inline' | 'spaced';

interface Assignment extends Found {
  syntax: Syntax;
}

const QUOTE = String.raw`\\{0,3}["'\x60]`;
const SEPARATOR = new RegExp(
  '^(?:' +
    [
      String.raw`(?:: ?[\w&' ]{3,12}| string) = (?=["'])`,
      String.raw`(?:: \w{3,12})? = (?:Field|SecretStr)\((?=["'])`,
      String.raw`(?:${QUOTE})?\]?[ \t]{0,40}(?<sign>=>|:=|\?=|:-(?=\S+\})|=(?!=)|:(?!:))[ \t]{0,40}`,
      String.raw`(?<tag>(?: [\w:]+="[^"]*")?>(?:<!\[CDATA\[)?)`,
      // A call that is given a name and a value, a setter, and a fallback.
      String.raw`(?<call>${QUOTE}, ?|\(|(?:${QUOTE}[\])])? (?:\|\||\?\?|or) )(?=${QUOTE})`,
      String.raw`(?<space>(?: is:?)?[ \t]{1,40})`,
    ].join('|') +
    ')',
);
const OPENING = new RegExp(`^[bru@]?(${QUOTE})`);
const SCHEME = /^(?:bearer|basic|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm|splunk) +(?=\S)/i;
/** What may precede a setting on its line: indentation, a comment, a diff's mark, grep's prefix. */
const LINE_START =
  /(?:^|\n|\\n)(?:\S*[:-]\d+[:-]|\S+\.\w+:)?[\s\d#+>\u2192-]*(?:(?:export|set|ENV|ARG) )?$/;

export function hasSeparator(afterName: string): boolean {
  return SEPARATOR.test(afterName);
}

/** The value that follows a name, as a span of `text`, which starts just after the name. */
export function readAssignment(name: string, text: string, before: string): Assignment | undefined {
  const separator = SEPARATOR.exec(text);
  if (!separator) return undefined;
  const { sign, tag, call, space } = separator.groups ?? {};
  const start = separator[0].length;
  const rest = text.slice(start);
  if (tag !== undefined) {
    const length = /^[^<]*?(?=(?:\]\]>)?<\/)/.exec(rest)?.[0].length;
    const isElement = length !== undefined && /<(?:\w+:)?$/.test(before.slice(-20));
    return isElement ? { start, end: start + length, syntax: 'string' } : undefined;
  }
  // As in `getToken('scope')`, the argument says which secret is wanted.
  if (call === '(' && /(?:^|\.)(?:get|fetch|read|load|find)/.test(name)) return undefined;
  const isTight = separator[0] === '=';
  const isVariable = isTight && /^[A-Z_][A-Z\d_]*$/.test(name) && !/[,(.]$/.test(before.slice(-1));
  const isFlag = /^--?[a-z]/i.test(name) && /(?:^|[\s"'[])$/.test(before.slice(-1));
  const opening = OPENING.exec(rest);
  if (opening) {
    // In `a ? "token" : "other"` and in a list of names, nothing is assigned.
    if (/\? ?["'`]?$/.test(before.slice(-3)) && sign === ':') return undefined;
    const isSure =
      isFlag || /(?:WITH|with|ENCRYPTED|LOGIN) $/.test(before.slice(-10)) || /^set/.test(name);
    const isLoose = !isSure && (space !== undefined || call !== undefined);
    const syntax = isVariable ? 'variable' : isLoose ? 'spaced' : 'string';
    return quoted(text, start + opening[0].length, opening[1] ?? '', syntax);
  }
  // A statement gives a literal only in quotes.
  if (/\b(?:const|let|var) $/.test(before.slice(-7)) || /^ = \S+;$/.test(text)) return undefined;
  const scheme = SCHEME.exec(rest)?.[0].length ?? 0;
  const isFirst = LINE_START.test(before.slice(-120));
  const run = /^\S*/.exec(rest.slice(scheme))?.[0] ?? '';
  const isLast = /^\s*(?:$|#)/.test(rest.slice(scheme + run.length));
  const span = (value: string, syntax: Syntax): Assignment => ({
    start: start + scheme,
    end: start + scheme + value.length,
    rest: /[^\s"'`\\&;,]*/y,
    syntax,
  });

  if (
    isFirst &&
    sign !== undefined &&
    /phrase|mnemonic/i.test(name) &&
    /^\w+(?: \w+){2,}$/.test(rest)
  )
    return span(rest, 'string');
  // A line of a settings file ends its value, which may therefore hold any punctuation.
  const isWhole = isFirst && isLast && !/\\[nr]|[,;]$|;\w+=/.test(run) && !before.endsWith('\\n');
  if (isWhole && isVariable) return span(run, 'variable');
  if (isWhole && sign !== undefined && !/["'`]/.test(run))
    return span(run, isTight ? 'setting' : 'line');

  const isQuery = isTight && /[?&]$/.test(before.slice(-1));
  const isConnection = isTight && /=[^;=]*; ?(?:\w+ )?$/.test(before.slice(-80));
  const [part = ''] = run.split(
    isQuery ? /[&#"'`<>)\]\\]/ : isConnection ? /[;"'`<\\]/ : VALUE_END,
    1,
  );
  const value = withoutClosers(part);
  if (space !== undefined) return span(value, isFlag ? 'inline' : 'spaced');
  if (isVariable) return span(value, 'variable');
  const isLiteral = isQuery || isFlag || scheme > 0 || (isConnection && /^P/.test(name));
  return span(value, isLiteral ? 'setting' : 'inline');
}

const VALUE_END = /["'`]|\\[nrt"']|<\/|[;&,][\w.$ -]+[=:]|&&|\|\|/;

function quoted(text: string, open: number, quote: string, syntax: Syntax): Assignment | undefined {
  const scheme = SCHEME.exec(text.slice(open))?.[0].length ?? 0;
  const start = open + scheme;
  let end = start;
  while (end < text.length && !text.startsWith(quote, end))
    end += text[end] === '\\' && quote.length === 1 ? 2 : 1;
  // The quote may have closed a string, as in `"token=" + token + "&"`.
  if (/^[\s,;)\]}]|^\+.*\+$|^\..*\.$/.test(text.slice(start, end))) return undefined;
  if (end < text.length) return { start, end, syntax };
  const length = /^[^\s"'`]*/.exec(text.slice(start))?.[0].length ?? 0;
  return { start, end: start + length, rest: /[^\s"'`\\]*/y, syntax: 'spaced' };
}

/** Leaves out the punctuation of the code or the sentence around a value. */
function withoutClosers(value: string): string {
  let end = value.length;
  while (end > 0 && ',;.:)]}\\'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}
