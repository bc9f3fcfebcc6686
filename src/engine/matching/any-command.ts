// The `commands` of a hook that grants nothing, which err towards a match.
import { homedir } from 'node:os';
import { posixPath } from '../../base/paths';
import { isComputed } from '../../shell/computed';
import { matchCommands, type Match } from '../../shell/filters';
import type { CallReading, Command } from '../../shell/reading';
import { fits } from './grants/further-arguments';
import { withPlainPushes } from './pushes';
import { usualPattern, withUsualCommands } from './usual-spelling';

const ASSIGNMENT = /([A-Za-z_]\w*=)(?:"([^"]*)"|'([^']*)'|(\S*))\s*/gy;
const HOME = /(?<=\s)(["']?)(?:~|\$HOME|\$\{HOME\})((?:\/[^\s"']*)?)\1(?=\s|$)/g;

export function matchAnyCommand(patterns: string[], reading: CallReading): Match {
  const matches = patterns.map((pattern) => matchOne(pattern, reading));
  return matches.includes('yes') ? 'yes' : matches.includes('maybe') ? 'maybe' : 'no';
}

/** As `matchAnyCommand`, and also takes the commands that do the same under another spelling. */
export function matchAnySpelling(patterns: string[], reading: CallReading, hasRun: boolean): Match {
  const usual = patterns.map((pattern) => {
    const command = pattern.replace(ASSIGNMENT, '');
    return pattern.slice(0, pattern.length - command.length) + usualPattern(command);
  });
  // git is asked where a push goes only if a pattern says more than `git push`.
  const namesTarget = patterns.some((pattern) => /\bpush\b.*[^\s*]/.test(pattern));
  const pushed = namesTarget ? withPlainPushes(reading.commands, hasRun) : reading.commands;
  const commands = withUsualCommands(pushed);
  return matchAnyCommand([...new Set([...patterns, ...usual])], { ...reading, commands });
}

/** A pattern may start with variables, which the line must set in front of the command or export. */
function matchOne(pattern: string, reading: CallReading): Match {
  const found = [...pattern.matchAll(ASSIGNMENT)];
  const spellings = homeSpellings(pattern.replace(ASSIGNMENT, '') || '*');
  if (found.length === 0) return matchCommands(spellings, reading);
  const wanted = found.map(([, ...parts]) => parts.join(''));
  const exported = reading.commands.flatMap(({ name, args }) => (name === 'export' ? args : []));
  const matchWhere = (test: (one: string, given: string) => boolean): Match => {
    const hasAll = ({ assignments }: Command): boolean =>
      wanted.every((one) => [...assignments, ...exported].some((given) => test(one, given)));
    return matchCommands(spellings, { ...reading, commands: reading.commands.filter(hasAll) });
  };
  const match = matchWhere(fits);
  if (match !== 'no') return match;
  const mayFit = (one: string, given: string): boolean =>
    fits(one, given) || (isComputed(given) && one.split('=')[0] === given.split('=')[0]);
  return matchWhere(mayFit) === 'no' ? 'no' : 'maybe';
}

/** A reading keeps `~` as it is written, and has the folder's path for `$HOME`. */
function homeSpellings(pattern: string): string[] {
  if (pattern.search(HOME) < 0) return [pattern];
  return ['~', homedir(), posixPath(homedir())].map((home) =>
    pattern.replace(HOME, (_all, _quote, rest: string) => `"${home}${rest}"`),
  );
}
