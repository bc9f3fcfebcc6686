// A `matcher` on the triggers whose subject is no tool.
import { quote, suggest } from '../../base/suggest';
import { refused, spelled, splitOutside, type Meaning } from './meaning';

/** The subjects that are free text, in which a comma or a space may be meant. */
const FREE_TEXT = ['command', 'task_name', 'session_name'];
const VALUES: Record<string, string[] | undefined> = {
  source: ['startup', 'resume', 'clear', 'compact', 'new', 'fork'],
  trigger: ['manual', 'auto'],
};

/** The entries are alternatives of a regex. Without a `subject`, it is matched against paths. */
export function readSubjectMatcher(written: string, subject: string | undefined): Meaning {
  if (subject === undefined) return readPathMatcher(written);
  const isFree = FREE_TEXT.includes(subject);
  const names = splitOutside(written, isFree ? /\||, /y : /[|,]/y);
  if (/^\(\?[a-z]+\)/.test(written)) return { entries: [written] };
  const values = VALUES[subject];
  const entries = names.map((name) => {
    const known = values?.find((value) => value === name.toLowerCase());
    return (
      known ??
      (/^[\w :-]+\*$/.test(name)
        ? `${name.replace(/ ?\*$/, '')}${name.endsWith(' *') ? '(?: .*)?' : '.*'}`
        : name)
    );
  });
  for (const name of entries) {
    const advice =
      values && /^\w+$/.test(name) && !values.includes(name) ? suggest(name, values) : '';
    if (advice.startsWith('Did')) return refused(`Unknown ${subject} ${quote(name)}. ${advice}`);
  }
  return {
    entries: entries.join('|') === written ? [written] : [...new Set([written, ...entries])],
  };
}

function readPathMatcher(written: string): Meaning {
  if (/^[\w/-]*\/\*+(?:\/\*)?(?:\.\w+|\.\{[\w,]+\})?$/.test(written))
    return refused(
      `A "matcher" is a regular expression. For a glob, use "files": ${spelled([written])}.`,
    );
  // Other tools search with a regex, so that an anchor at one end leaves the other open.
  if (/^\\\.[\w()|?:]+\$$/.test(written)) return { entries: [`.*${written}`] };
  return { entries: [/^\^[\w/-]+\/$/.test(written) ? `${written}.*` : written] };
}
