// lint-staged's settings: for each glob, the commands that get the staged files as arguments.
import { isObject } from '../../base/json';
import type { HookJson } from '../schema/hook-file';
import { LeftOut, type Draft, type Note } from './draft';
import { gistOf, gitKeys, keepShellVariables, type Site } from './git-hooks';
import { below, fromMicromatch } from './globs';

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;

/** `nested` are the folders below it that have settings of their own, which then apply instead. */
export function readLintStaged(json: unknown, site: Site, nested: string[]): Draft[] | undefined {
  if (!isObject(json)) return undefined;
  return Object.entries(json)
    .filter(([glob]) => glob !== '$schema')
    .map(([glob, value]): Draft => {
      const commands: unknown[] = [value].flat(2);
      const program = typeof commands[0] === 'string' ? gistOf(commands[0]).split(' ')[0] : '';
      return {
        name: [site.folder === '.' ? '' : site.folder, program, glob].filter(Boolean).join(' '),
        identity: glob,
        convert: (note) => ({
          ...gitKeys('pre-commit', site, note),
          files: [
            ...fromMicromatch(glob).map((ours) => below(site.folder, ours)),
            ...nested.map((folder) => `!/${below(folder, '/**')}`),
          ],
          ...actionOf(commands, note),
          cwd: site.folder === '.' ? undefined : site.folder,
          stageFixes: true,
        }),
      };
    });
}

function actionOf(commands: unknown[], note: Note): Pick<HookJson, 'command' | 'steps'> {
  if (!commands.every((command) => typeof command === 'string'))
    throw new LeftOut('Its value is neither a command nor a list of commands.');
  const kept = commands.filter((command) => !/^\s*(?:git\s+add\s*)?$/.test(command));
  if (commands.some((command) => command.trim() && !kept.includes(command)))
    note('Its "git add" was dropped, since "stageFixes" does that.');
  const [first, ...more] = kept.map((command) => ({ command: commandOf(command.trim()) }));
  if (!first) throw new LeftOut('It has no command.');
  return more.length === 0 ? first : { steps: [first, ...more] };
}

/** lint-staged runs no shell, so a command with anything that a shell would read becomes an array. */
function commandOf(command: string): string | string[] {
  if (/^[\w@+:,./-]+(?: [\w @+=:,./-]*)?$/.test(command)) return `${command} \${files}`;
  const words = command.match(WORD) ?? [];
  if (words.some((word) => /^(?:&&|\|\|?|;|\d?>.*)$/.test(word)))
    throw new LeftOut(
      "It uses a shell's operators, but lint-staged runs no shell. Make it a list of commands.",
    );
  const unquoted = words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  return [...unquoted.map(keepShellVariables), '${files}'];
}
