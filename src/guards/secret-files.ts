import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, relative } from 'node:path';
import { statOfTarget } from '../base/file-stats';
import { isInside } from '../base/paths';
import { isComputed } from '../shell/computed';
import { DiskPaths, hasWildcard } from '../shell/disk-paths';
import { has, says } from '../shell/options';
import type { CallReading, Command, PathUse } from '../shell/reading';
import { byEachName } from '../shell/table';
import { LineEffects } from './line-effects';
import { objectionsTo, type Objection, type Place, type Rule } from './objection';
import { isSecretPath } from './secret-paths';
import { stagedSecrets } from './staged-secrets';
import { showsNothing } from './unshown-secrets';

const INSTEAD =
  'Read a template such as .env.example for the names, or ask the user for what you need to know.';
const PRINTS = {
  harm: 'would print a stored credential',
  instead: 'Let the program that needs it fetch it.',
};
const SWEEPS = /grep$|^(?:rg|ag|ack|wc|prettier|biome|eslint|ruff)$/;
const WRITES_TEXT = /^(?:echo|printf|cat|tee|touch|cp|sed|chmod|:)$/;
const MAX_SETTINGS_BYTES = 100_000;

const STORE_READERS = byEachName<Rule>({
  gh: (command) => (says(command, 'auth token') || has(command, 'show-token')) && PRINTS,
  git: ({ operands }) => operands[0] === 'credential' && operands[1] === 'fill' && PRINTS,
  gpg: ({ args }) => args.some((word) => word.startsWith('--export-secret')) && PRINTS,
  security: (command) => (says(command, 'dump-keychain') || has(command, 'w', 'g')) && PRINTS,
  aws: (command) =>
    says(command, 'configure export-credentials', 'get aws_secret_access_key') && PRINTS,
  kubectl: (command) => says(command, 'config view') && has(command, 'raw') && PRINTS,
});

export async function* secretFiles(
  reading: CallReading,
  { root }: Place,
): AsyncIterable<Objection> {
  const disk = new DiskPaths();
  for (const use of reading.reads) {
    const { path, isDeep, command } = use;
    if (namesNoFile(use, root)) continue;
    // A search or a check that only happens to meet a secret is the business of `secret-output`.
    const isBroad =
      /^\*+(?:\.(?:\w+|\*))?$/.test(basename(path)) &&
      (SWEEPS.test(command?.program ?? 'grep') || (use.how === 'mention' && path.includes('**')));
    const secret = (isBroad ? [path] : disk.namesOf(path)).find(
      (name) => holdsSecrets(name, root) && !showsNothing({ ...use, path: name }, reading),
    );
    const isWholeHome = isDeep && !isComputed(path) && path !== root && isInside(path, homedir());
    if (secret === path && isOwnText(new LineEffects(reading), path, command)) continue;
    if (secret !== undefined)
      yield { command, path: secret, harm: 'would read the secrets in', instead: INSTEAD };
    else if (isWholeHome)
      yield {
        command,
        path,
        harm: 'would read the keys below',
        instead: 'Name a narrower folder.',
      };
  }
  for (const command of reading.commands.filter(({ program }) => program === 'git'))
    for (const path of await stagedSecrets(command))
      yield {
        command,
        path,
        harm: 'would stage the secrets in',
        instead: 'Add that file to .gitignore first, or name the files that you mean.',
        isDoubtful: true,
      };
  const printing = reading.commands.filter(
    ({ isHandedOn, pipesInto }) =>
      !isHandedOn && !(pipesInto && has(pipesInto, 'password-stdin', 'with-token')),
  );
  yield* objectionsTo(printing, (program) => STORE_READERS.get(program));
}

/** A word that only looks like a file of the project, given to a program that we do not know. */
function namesNoFile({ path, how, command }: PathUse, root: string): boolean {
  const isPlain = how === 'mention' && !isComputed(path) && !hasWildcard(path);
  // git also shows files that are only in its history.
  const isLocal = command?.program !== 'git' && !command?.isElsewhere;
  return isPlain && isLocal && isInside(root, path) && !statOfTarget(path);
}

/** A file that the line itself makes holds only what the line could have printed anyway. */
function isOwnText(line: LineEffects, path: string, reader: Command | undefined): boolean {
  const writes = line
    .writesBefore(reader)
    .filter((use) => use.path === path && use.how !== 'remove');
  const isPlain = ({ command }: PathUse): boolean => WRITES_TEXT.test(command?.program ?? '');
  return writes.length > 0 && writes.every(isPlain) && line.hasMade(path, reader);
}

function holdsSecrets(path: string, root: string): boolean {
  if (basename(path).toLowerCase() === '.npmrc')
    return relative(homedir(), dirname(path)) === '' || hasToken(path);
  // What the project's own folder is called says nothing.
  const own = path.startsWith(root) && root !== homedir() ? `.${path.slice(root.length)}` : path;
  // A folder called `.env` is a Python environment.
  return isSecretPath(own) && !(basename(path) === '.env' && statOfTarget(path)?.isDirectory());
}

/** A project's `.npmrc` mostly has settings, and takes its token from a variable. */
function hasToken(path: string): boolean {
  const stats = statOfTarget(path);
  if (!stats?.isFile() || stats.size > MAX_SETTINGS_BYTES) return false;
  return /_(?:authToken|auth|password) ?= ?[^$\s]/.test(readFileSync(path, 'latin1'));
}
