import { unlessThrown } from '../../base/unless-thrown';
import { regexProblem } from '../../redaction/pattern';
import type { Re2 } from '../../redaction/re2';
import { tokenize, type Token } from '../../redaction/tokens';

/** Of a matcher, and of its subject. Without RE2, matching takes the product of the two lengths. */
const MAX_PLAIN_LENGTH = 1000;
const LITERAL = /^(?:[\w /:@=,-]|\\[^\w\P{ASCII}])$/u;
/** The classes that mean the same to JavaScript and to RE2. */
const PLAIN_CLASS = /^(?:\\[wd]|\[\^?(?:[\w /:@=,.-]|\\[wd./-])+\])$/;

/** Given the places in the subject at which a part of a matcher may start, those at which it may end. */
type Advance = (starts: boolean[], subject: string[]) => boolean[];

/**
 * A test of whether a regex matches the whole of a subject. RE2 needs 50 ms to load and warm up, so
 * the usual kind is matched without it: words, `|`, groups, and simple classes with `*`, `+` or `?`.
 */
export function compileMatcher(source: string, re2: Re2): (subject: string) => boolean {
  const advance = compilePlain(source);
  return (subject) => {
    if (!advance || subject.length > MAX_PLAIN_LENGTH)
      return re2.find(anchored(source), subject) !== undefined;
    const characters = Array.from(subject);
    return advance([true], characters)[characters.length] === true;
  };
}

export function matcherProblem(source: string, re2: Re2): string | undefined {
  if (compilePlain(source)) return undefined;
  const problem = regexProblem(source, re2) ?? regexProblem(anchored(source), re2);
  return problem !== undefined && source.startsWith('*')
    ? `${problem} For a glob, use "files".`
    : problem;
}

function anchored(source: string): string {
  return `\\A(?:${source})\\z`;
}

function compilePlain(source: string): Advance | undefined {
  if (source.length > MAX_PLAIN_LENGTH || source.includes('\\Q')) return undefined;
  const stack = tokenize(`${source})`).reverse();
  const advance = compileGroup(stack);
  return stack.length === 0 ? advance : undefined;
}

/** Consumes tokens from the end of `stack`, up to and including the end of the current group. */
function compileGroup(stack: Token[]): Advance | undefined {
  const parts: Advance[] = [];
  const sequence: Advance = (starts, subject) =>
    parts.reduce((places, part) => part(places, subject), starts);
  for (let token = stack.pop(); token; token = stack.pop()) {
    if (token.kind === 'close') return sequence;
    const opens = token.kind === 'or' || token.source === '(' || token.source === '(?:';
    const part = opens ? compileGroup(stack) : compileCharacter(token, stack);
    if (!part) break;
    if (token.kind === 'or')
      return (starts, subject) => either(sequence(starts, subject), part(starts, subject));
    parts.push(part);
  }
  return undefined;
}

function compileCharacter({ source }: Token, stack: Token[]): Advance | undefined {
  const fits = testOf(source);
  if (!fits) return undefined;
  const repeat = /^[*+?]$/.test(stack.at(-1)?.source ?? '') ? stack.pop()?.source : undefined;
  return (starts, subject) => {
    const ends: boolean[] = [];
    const loops = repeat === '*' || repeat === '+';
    for (let at = 0; at < subject.length && (at < starts.length || (loops && ends[at])); at++)
      if ((starts[at] || (loops && ends[at])) && fits(subject[at] ?? '')) ends[at + 1] = true;
    return repeat === '*' || repeat === '?' ? either(starts, ends) : ends;
  };
}

function testOf(source: string): ((character: string) => boolean) | undefined {
  if (source === '.') return (character) => character !== '\n';
  if (LITERAL.test(source)) return (character) => character === source.at(-1);
  // If the class is not valid, RE2 says what is wrong with it.
  const members = PLAIN_CLASS.test(source) && unlessThrown(() => new RegExp(source, 'u'));
  return members ? (character) => members.test(character) : undefined;
}

function either(some: boolean[], others: boolean[]): boolean[] {
  // The arrays are sparse, and hold nothing but `true`.
  return Object.assign([], some, others);
}
