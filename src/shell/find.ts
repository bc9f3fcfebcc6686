const MAX_PATTERNS = 32;
const ACTIONS = /^-(?:exec|ok)(?:dir)?$/;

interface FindEffects {
  /** Patterns that stand for all that it can find, with any depth between a folder and a name. */
  found: string[];
  /** The commands that it runs, with `{}` for each file. */
  actions: string[][];
  /** The files into which it writes its list. */
  lists: string[];
  /** Whether it deletes what it finds, unless that is only empty files or links. */
  deletes: boolean;
}

/** Only the tests of a name or a path narrow what is found. */
export function readFind(args: string[]): FindEffects {
  const words = args.slice(args.findIndex((word) => !/^-[HLPE]$/.test(word)));
  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const tops = words.slice(0, firstTest < 0 ? undefined : firstTest);
  const actions: string[][] = [];
  const lists: string[] = [];
  let names: string[] = [];
  for (let at = tops.length; at < words.length; at++) {
    const word = words[at] ?? '';
    const isNegated = words[at - 1] === '!' || words[at - 1] === '-not';
    if (ACTIONS.test(word)) {
      const action: string[] = [];
      while (++at < words.length && words[at] !== ';' && words[at] !== '+')
        action.push(words[at] ?? '');
      actions.push(action);
    } else if (/^-i?(?:name|path|wholename)$/.test(word) && !isNegated) {
      names.push((words[++at] ?? '').replace(/^(?:\*|\.)\//, ''));
    } else if (/^-f(?:print[0f]?|ls)$/.test(word)) {
      lists.push(words[++at] ?? '');
    } else if (word === '-prune' && /^-or?$/.test(words[at + 1] ?? '')) {
      // What was named so far is left out.
      names = [];
    }
  }
  const folders = tops.length > 0 ? tops : ['.'];
  const endings = names.length > 0 && names.length * folders.length <= MAX_PATTERNS ? names : ['*'];
  return {
    found: folders.flatMap((top) => endings.map((name) => `${top}/**/${name}`)),
    actions,
    lists,
    deletes: words.includes('-delete') && !findsNoContent(words),
  };
}

function findsNoContent(words: string[]): boolean {
  const tests = words.slice(0, words.indexOf('-delete'));
  const isPlain = (at: number): boolean => !/^(?:!|-not)$/.test(tests[at - 1] ?? '');
  const narrows = (word: string, at: number): boolean =>
    isPlain(at) && (word === '-empty' || (word === '-type' && tests[at + 1] === 'l'));
  // Each side of an `-o` has tests of its own.
  const start = tests.findLastIndex((word) => /^-or?$/.test(word));
  const isGrouped = start >= 0 && tests.lastIndexOf(')') > start;
  const from = isGrouped ? tests.lastIndexOf(')') : start;
  const before = isGrouped ? tests.indexOf('(') : 0;
  return tests.some((word, at) => (at > from || at < before) && narrows(word, at));
}
