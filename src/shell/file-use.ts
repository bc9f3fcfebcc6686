// Which of a program's arguments are files, and what it does to them.
import { basename } from 'node:path';
import { statOfTarget } from '../base/file-stats';
import { pathAt } from './computed';
import { readFind } from './find';
import { gitUses } from './git-file-use';
import { codeOf, isInterpreter, pathsIn } from './inline-code';
import { has, valuesOf } from './options';
import { patchUses } from './patch-use';
import type { Command, PathUse } from './reading';
import { byEachName, setOf } from './table';
import { replacement, resolvedIn, uses, type NamedUse } from './uses';
import { writtenByFlags } from './written-by-flags';

type Rule = (command: Command) => NamedUse[];

/** These may name a file, but look at no content and change nothing. */
const ONLY_NAME = setOf(`echo printf ls ll tree stat file test [ du df cd pushd popd pwd which type
  basename dirname realpath readlink export declare local unset read set alias man true false : exit
  sleep kill ssh-add ssh-keygen ssh-copy-id direnv fd locate lsof getfacl lsattr command for`);
/** A flag whose value the program uses itself, leaves out, or only shows. */
const NOT_FOR_READING =
  /^(?:-[ie]|--?(?:.*(?:env-?file|dotenv|identity|key|cert|config|exclude|ignore|message|title|body|name|grep|pattern|out).*))$/;
const REMOTE = /^[^/]+:/;

export function fileUsesOf(command: Command, isWrapper: boolean): PathUse[] {
  const { program, cwd } = command;
  if (has(command, 'help', 'version') && !isWrapper) return [];
  const rule = isInterpreter(program) ? interpreter : RULES.get(program);
  const named = rule ? rule(command) : isWrapper || ONLY_NAME.has(program) ? [] : guesses(command);
  return [...named, ...writtenByFlags(command)].flatMap((use) =>
    use.path === '' || use.path === '-' ? [] : { ...resolvedIn(cwd, use), command },
  );
}

export function hasFileRule(program: string): boolean {
  return RULES.has(program) || ONLY_NAME.has(program);
}

/** For a program that we do not know, only the flags that most programs use alike tell of a write. */
function guesses(command: Command): NamedUse[] {
  const named = mentions(command);
  const outputs = command.args.flatMap((word, index) => {
    const [flag, attached] =
      /^(?:-o|--out(?:put)?(?:-?(?:file|dir))?)(?:=(.*))?$/i.exec(word) ?? [];
    const path = flag && (attached ?? command.args[index + 1]);
    return path && /^[^\s=]*$/.test(path) && /[./]/.test(path) ? path : [];
  });
  const isFixing =
    has(command, 'fix', 'write', 'in-place') || /^(?:fix|fmt)$/.test(command.operands[0] ?? '');
  return [
    ...named,
    ...uses('edit', [...outputs, ...(isFixing ? named.map(({ path }) => path) : [])]),
  ];
}

function mentions({ args }: Command): NamedUse[] {
  const paths = args.flatMap((word, index) => {
    const sent = /^(?:[\w-]*=)?(?:@|fileb?:\/\/)(.+)$/.exec(word)?.[1];
    if (sent !== undefined) return sent;
    const given = /^--(?:from-file|from-env-file|file|input)=(?:\w+=)?(.+)$/.exec(word)?.[1];
    if (given !== undefined) return given;
    const before = args[index - 1] ?? '';
    if (word.startsWith('-') || (before.length < 40 && NOT_FOR_READING.test(before))) return [];
    return /[./_]/.test(word) && !/\s|:\/\//.test(word) ? word : [];
  });
  return uses('mention', paths);
}

const interpreter: Rule = (command) => {
  const code = codeOf(command);
  if (has(command, 'm')) return [];
  if (code === undefined)
    return uses('read', command.operands.slice(0, 1)).concat(mentions(command));
  return [...pathsIn(code), ...edited(command, command.operands, 'in-place')];
};

function edited(command: Command, files: string[], flag: string): NamedUse[] {
  return has(command, flag)
    ? [...uses('read', files), ...uses('edit', files)]
    : uses('read', files);
}

/** The first operand is a pattern or a program, unless a flag gives that. */
function afterProgram(command: Command, ...flags: string[]): string[] {
  return command.operands.filter(Boolean).slice(has(command, ...flags) ? 0 : 1);
}

const search: Rule = (command) => {
  if (has(command, 'files')) return [];
  const isDeep = has(command, 'recursive') || !command.program.includes('grep');
  const named = command.operands.slice(has(command, 'regexp', 'file') ? 0 : 1);
  const tops = named.length === 0 && isDeep && command.input === undefined ? ['.'] : named;
  const only = valuesOf(command, 'include', 'glob').filter((glob) => !glob.startsWith('!'));
  const chosen = only.flatMap((glob) => tops.slice(0, 8).map((top) => `${top}/**/${glob}`));
  return [
    ...uses('read', tops, isDeep),
    ...uses('read', [...chosen, ...valuesOf(command, 'file')]),
  ];
};

/** `cp`, `mv` and their like. What goes into a folder is written under its own name. */
const transfer: Rule = (command) => {
  const { program, operands, cwd } = command;
  const [folder] = valuesOf(command, 'target-directory');
  const target = folder ?? operands.at(-1) ?? '';
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  if (sources.length === 0 || has(command, 'dry-run')) return [];
  const isDeep = /^(?:mv|ditto)$/.test(program) || has(command, 'recursive', 'archive');
  const isFolder =
    !has(command, 'no-target-directory') &&
    (folder !== undefined ||
      sources.length > 1 ||
      target.endsWith('/') ||
      statOfTarget(pathAt(cwd, target))?.isDirectory());
  const local = sources.map((source) => source.replace(REMOTE, ''));
  const pours = (source: string): boolean =>
    program === 'ditto'
      ? statOfTarget(pathAt(cwd, source))?.isDirectory() === true
      : program === 'rsync' && source.endsWith('/');
  const keeps =
    has(command, 'no-clobber', 'interactive', 'backup', 'ignore-existing') ||
    (program === 'ln' && !has(command, 'force'));
  const isMirror = [...command.flags.keys()].some((flag) => /^del(?:ete|$)/.test(flag));
  const isLost = target === '/dev/null' || has(command, 'remove-source-files');
  const how = keeps ? 'edit' : sources[0] === '/dev/null' ? 'empty' : 'replace';
  const written = local.map((source): NamedUse => {
    const path = isFolder && !pours(source) ? `${target}/${basename(source)}` : target;
    return { ...replacement(path, source), how };
  });
  return [
    ...uses('read', local, isDeep),
    ...(program === 'mv' || isLost
      ? uses(target === '/dev/null' ? 'remove' : 'move', local, true)
      : []),
    ...(REMOTE.test(target) || target === '/dev/null' ? [] : written),
    ...(isMirror ? uses('remove', [target.replace(REMOTE, '\0/')], true) : []),
  ];
};

const tar: Rule = (command) => {
  const [first = '', ...rest] = command.operands;
  // The old spelling has no dash: `tar czf archive files`.
  const isOld = command.args[0] === first;
  const archive = isOld && first.includes('f') ? rest.splice(0, 1) : valuesOf(command, 'file');
  const [folder = '.'] = valuesOf(command, 'directory');
  const files = (isOld ? rest : command.operands).map((file) =>
    pathAt(pathAt(command.cwd, folder), file),
  );
  if (has(command, 'create', 'append') || (isOld && /[cr]/.test(first)))
    return [
      ...uses('read', files, true),
      ...uses('replace', archive),
      ...uses('move', has(command, 'remove-files') ? files : [], true),
    ];
  const extracts = has(command, 'extract') || (isOld && first.includes('x'));
  return [...uses('read', archive), ...uses('edit', extracts ? [folder, ...files] : [])];
};

const download: Rule = (command) => {
  const bodies = valuesOf(command, 'data', 'data-binary', 'data-urlencode', 'json', 'form');
  const sent = bodies.flatMap((body) => /^(?:[\w[\]-]*=?)[@<]([^;]+)/.exec(body)?.[1] ?? []);
  const local = command.operands.flatMap((url) => /^file:\/\/(.+)/.exec(url)?.[1] ?? []);
  const saved = valuesOf(command, 'output', 'output-document').filter(
    (file) => file !== '/dev/null',
  );
  return [
    ...uses('read', [
      ...sent,
      ...local,
      ...valuesOf(command, 'upload-file', 'post-file', 'body-file'),
    ]),
    ...uses('replace', saved),
  ];
};

const RULES = byEachName<Rule>({
  [`cat bat batcat tac nl head tail less more most view cut paste join comm wc od hexdump sort shuf
    strings base32 diff sdiff colordiff cmp column fold fmt rev expand pr iconv zcat md5sum
    sha1sum sha256sum shasum`]: ({ operands }) => uses('read', operands),
  'source . sh bash dash zsh': (command) =>
    uses('read', has(command, 'c') ? [] : command.operands.slice(0, 1)),
  'uniq xxd': ({ operands }) => uses('read', operands.slice(0, 1)),
  base64: (command) => uses('read', [...command.operands, ...valuesOf(command, 'input')]),
  'grep egrep fgrep zgrep rg ag ack': search,
  sed: (command) => edited(command, afterProgram(command, 'expression', 'file'), 'in-place'),
  'awk gawk mawk': (command) => edited(command, afterProgram(command, 'file'), 'include'),
  'jq yq': (command) => edited(command, afterProgram(command, 'from-file'), 'inplace'),
  'vi vim nvim nano emacs ed ex code dos2unix sponge': ({ operands }) => [
    ...uses('read', operands),
    ...uses('edit', operands),
  ],
  patch: (command) => [...uses('edit', command.operands.slice(0, 1)), ...patchUses(command)],
  apply_patch: patchUses,
  'prettier biome eslint ruff': (command) =>
    edited(command, command.operands, has(command, 'fix') ? 'fix' : 'write'),
  'rm unlink rmdir': (command) => uses('remove', command.operands, has(command, 'recursive')),
  'rimraf del-cli shred srm wipe': ({ operands }) => uses('remove', operands, true),
  'trash trash-put': ({ operands }) => uses('move', operands, true),
  'cp mv install ln scp rsync ditto': transfer,
  'touch mkdir': ({ operands }) => uses('edit', operands),
  tee: (command) =>
    uses(
      has(command, 'append') ? 'edit' : 'replace',
      command.operands.filter((file) => !/^\/dev\/(?:null|std|tty)/.test(file)),
    ),
  truncate: (command) =>
    uses(valuesOf(command, 'size')[0]?.startsWith('+') ? 'edit' : 'empty', command.operands),
  // In `chmod -x file` the mode looks like a flag.
  'chmod chown chgrp chattr': (command) => {
    const hasMode = has(command, 'x', 'w', 'r', 'i', 'reference');
    return uses('permissions', command.operands.slice(hasMode ? 0 : 1), has(command, 'recursive'));
  },
  dd: ({ args }) => {
    const given = (key: string): string[] =>
      args.flatMap((word) => (word.startsWith(key) ? word.slice(key.length) : []));
    const wipes = given('if=').some((file) => /^\/dev\/(?:zero|null|u?random)$/.test(file));
    const targets = given('of=').filter((file) => file !== '/dev/null');
    return [...uses('read', given('if=')), ...uses(wipes ? 'empty' : 'replace', targets)];
  },
  tar,
  'zip 7z': ({ operands, program }) => {
    const [archive = '', ...files] = operands.slice(program === '7z' ? 1 : 0);
    return [...uses('read', files, true), ...uses('edit', [archive])];
  },
  unzip: (command) => [
    ...uses('read', command.operands.slice(0, 1)),
    ...uses('edit', valuesOf(command, 'directory')),
  ],
  'curl wget': download,
  find: ({ args }) => {
    const { found, deletes } = readFind(args);
    return deletes ? uses('remove', found) : [];
  },
  git: gitUses,
});
