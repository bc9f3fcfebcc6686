// Patterns whose spelling alone shows that they are valid, so that no load waits for an engine or for
// RE2 to say so. Nothing is compiled or run here, and a pattern that is not plain may be valid too.
import { LIMITS } from '../base/limits';
import type { Patterns } from '../model/contracts/engine-questions';

/** All of these are far from any limit of RE2's. */
const MAX_LENGTH = 500;
const MAX_DEPTH = 10;
/** In characters, with the counts written out. */
const MAX_SIZE = 1000;

const ESCAPE = String.raw`\\[dDsSwWnrt!-/:-@[-^{-~]`;
const MEMBER = String.raw`[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|${ESCAPE}|(?![-[\\\]^])[ -~]`;
const COUNT = String.raw`0|[1-9]\d{0,2}`;
const CLASS_MEMBERS = new RegExp(MEMBER, 'gy');
const PART = new RegExp(
  [
    String.raw`(?<open>\((?!\?)|\(\?:)`,
    String.raw`(?<close>\))(?:[*+?]\??)?`,
    String.raw`[$^|]|\\b|\(\?i\)`,
    String.raw`(?:\[\^?(?<members>(?:\\.|[^\\\]])+)\]|${ESCAPE}|(?![$()*+?[\\\]^{|}])[ -~])` +
      String.raw`(?:(?:[*+?]|\{(?<min>${COUNT})(?:,(?<max>${COUNT})?)?\})\??)?`,
  ].join('|'),
  'y',
);

export function arePlain({ secretPatterns, hooks }: Patterns): boolean {
  return (
    secretPatterns.every(isPlainRegex) &&
    hooks.every(
      ({ matcher, when, files, reads, writes, except }) =>
        (matcher === undefined || isPlainRegex(matcher)) &&
        [files, reads, writes, except, when?.branches].every(
          (globs) => !globs || globs.every(isPlainGlob),
        ),
    )
  );
}

/** ASCII characters, simple classes, groups and `|`, with counts on single characters only. */
export function isPlainRegex(source: string): boolean {
  if (source.length > MAX_LENGTH) return false;
  let [depth, size] = [0, source.length];
  for (PART.lastIndex = 0; PART.lastIndex < source.length;) {
    const part = PART.exec(source)?.groups;
    if (!part) return false;
    const { open, close, members, min = 0, max = min } = part;
    depth += open ? 1 : close ? -1 : 0;
    size += Number(max);
    if (depth < 0 || depth > MAX_DEPTH || Number(min) > Number(max)) return false;
    if (members !== undefined && !isPlainClass(members)) return false;
  }
  return depth === 0 && size <= MAX_SIZE;
}

/** A glob has only one possible fault: braces that stand for too many alternatives. */
export function isPlainGlob(glob: string): boolean {
  if (!glob.includes('{')) return true;
  if (glob.length > MAX_LENGTH || glob.includes('..')) return false;
  const groups = glob.split('{').length - 1;
  return groups <= MAX_DEPTH && glob.split(',').length ** groups <= LIMITS.globAlternatives;
}

/** A hyphen is plain in a range of letters or digits, and at the end. */
function isPlainClass(body: string): boolean {
  const members = body.match(CLASS_MEMBERS) ?? [];
  const rest = body.slice(members.join('').length);
  const isInOrder = (member: string): boolean =>
    member.length < 3 || member.charAt(0) <= member.charAt(2);
  return members.length > 0 && (rest === '' || rest === '-') && members.every(isInOrder);
}
