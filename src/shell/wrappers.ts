// The programs that start other commands, or run a script.
import { COMPUTED } from './computed';
import { readFind } from './find';
import { FOREIGN_SHELLS, foreignScript } from './foreign-shells';
import { codeOf, isInterpreter, scriptsIn } from './inline-code';
import { has, leadingOptions, valuesOf } from './options';
import type { Command } from './reading';
import { byEachName } from './table';
import { programsOf } from './written-by-flags';

export type Started = (
  | { argv: string[] }
  | { script: string; positional?: string[] }
  /** In another language. */
  | { code: string }
) & {
  assignments?: string[];
  folder?: string;
  /** Set if the wrapper has used up the input. */
  takesInput?: boolean;
  /** Set if its `cd` and its variables last. */
  sharesShell?: boolean;
  /** Set if it runs when the shell ends or gets a signal. */
  isTrap?: boolean;
};

/** Gives what the line has written to a file, if it has. */
type Written = (path: string) => string | undefined;
type Wrapper = (command: Command, written: Written) => Started[];

/** On another machine or in a container, where we know no folder. */
const ELSEWHERE = { folder: COMPUTED };
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const STDIN = /^(?:-|\/dev\/stdin)$/;

export function startedBy(command: Command, written: Written): Started[] {
  const { program, name, args } = command;
  if (isInterpreter(program)) return interpreter(command, written);
  const foreign = FOREIGN_SHELLS.has(program.toLowerCase()) && foreignScript(command);
  if (foreign) return [{ script: foreign }];
  const wrapper = WRAPPERS.get(program);
  if (wrapper) return wrapper(command, written);
  const script = name.includes('/') ? written(name) : undefined;
  if (script === undefined || /^#!(?!.*sh\b)/.test(script.slice(0, 200))) return [];
  return [{ script, positional: [name, ...args] }];
}

export function isWrapper(program: string): boolean {
  return WRAPPERS.has(program) || isInterpreter(program);
}

/** For a wrapper that has this many operands of its own before the command. */
const after =
  (own: number): Wrapper =>
  ({ program, args }) => {
    const options = leadingOptions(program, args, own);
    const split = valuesOf(options, 'split-string').flatMap((text) => text.trim().split(/\s+/));
    const words = [...split, ...options.operands.slice(own)];
    return commandIn(words, { folder: valuesOf(options, 'chdir').at(-1) });
  };

function commandIn(words: string[], more: Partial<Pick<Started, 'folder'>> = {}): Started[] {
  const first = words.findIndex((word) => !ASSIGNMENT.test(word) && !/^--?$/.test(word));
  if (first < 0) return [];
  const assignments = words.slice(0, first).filter((word) => ASSIGNMENT.test(word));
  return [{ ...more, argv: words.slice(first), assignments }];
}

function scriptFromInput({ input }: Command): Started[] {
  return input === undefined ? [] : [{ script: input, takesInput: true }];
}

const shell: Wrapper = (command, written) => {
  const options = leadingOptions(command.program, command.args);
  const [first, ...rest] = options.operands;
  if (has(options, 'n', 'version', 'help')) return [];
  if (has(options, 'c')) return first === undefined ? [] : [{ script: first, positional: rest }];
  if (first === undefined || STDIN.test(first) || has(options, 's'))
    return scriptFromInput(command);
  const script = written(first);
  return script === undefined ? [] : [{ script, positional: options.operands }];
};

const interpreter: Wrapper = (command, written) => {
  const { program, args } = command;
  const at = program.startsWith('python') ? args.indexOf('-m') : -1;
  if (at >= 0 && args.slice(0, at).every((word) => word.startsWith('-')))
    return commandIn(args.slice(at + 1));
  const code = codeOf(command) ?? written(command.operands[0] ?? '');
  if (code === undefined) return [];
  return [{ code }, ...scriptsIn(code).map((script) => ({ script, takesInput: true }))];
};

const xargs: Wrapper = ({ args, input = COMPUTED }) => {
  const options = leadingOptions('xargs', args);
  const [mark = has(options, 'replace') ? '{}' : undefined] = valuesOf(options, 'J', 'replace');
  const text = has(options, 'arg-file') ? COMPUTED : input;
  const items = text.split(mark === undefined ? /\s+/ : '\n').filter(Boolean);
  return withItems(options.operands, items, mark).map((argv) => ({ argv, takesInput: true }));
};

const parallel: Wrapper = ({ args, input = COMPUTED }) => {
  const { operands } = leadingOptions('parallel', args);
  const end = operands.includes(':::') ? operands.indexOf(':::') : operands.length;
  const items = end < operands.length ? operands.slice(end + 1) : input.split('\n').filter(Boolean);
  const mark = operands.some((word) => word.includes('{}')) ? '{}' : undefined;
  const lines =
    end === 0 ? items.map((item) => [item]) : withItems(operands.slice(0, end), items, mark);
  return lines.map((words) => ({ script: words.join(' '), takesInput: true }));
};

const MAX_ITEMS = 32;

function withItems(words: string[], items: string[], mark: string | undefined): string[][] {
  if (words.length === 0) return [];
  if (mark === undefined) return [[...words, ...items]];
  return (items.length > MAX_ITEMS ? [COMPUTED] : items).map((item) =>
    words.map((word) => word.split(mark).join(item)),
  );
}

const find: Wrapper = ({ args }) => {
  const { found, actions } = readFind(args);
  return actions.flatMap((words) => withItems(words, found, '{}').map((argv) => ({ argv })));
};

/** `npx tool@1` runs `tool`. */
const packageTool: Wrapper = ({ program, args }) => toolIn(program, args);

function toolIn(program: string, args: string[]): Started[] {
  const options = leadingOptions(program, args);
  const [script] = valuesOf(options, 'call');
  const [tool, ...rest] = options.operands;
  if (script !== undefined) return [{ script }];
  if (tool === undefined) return [];
  return [{ argv: [tool.replace(/(?<=.)@[^/@]*$/, ''), ...rest.slice(rest[0] === '--' ? 1 : 0)] }];
}

/** For a program whose `exec` or `run` starts the rest. */
const subcommand =
  (names: RegExp, direct?: RegExp): Wrapper =>
  ({ program, args }) => {
    const [first = '', ...rest] = leadingOptions(program, args).operands;
    if (direct?.test(first)) return [{ argv: [first, ...rest] }];
    return names.test(first) ? toolIn(program, rest) : [];
  };

/** For a program whose `exec` or `run` has settings of its own, which end at `--`. */
const withSettings: Wrapper = ({ args, operands: [verb = ''] }) => {
  const at = args.findIndex((word) => /^(?:--|-c|--command)$/.test(word));
  if (at < 0 || !/^(?:exec|x|run|develop|shell)$/.test(verb)) return [];
  const words = args.slice(at + 1);
  return words.length === 1 ? [{ script: words[0] ?? '' }] : commandIn(words);
};

/** These start a framework's own tool, or a shell's command, where the application runs. */
const application: Wrapper = ({ program, args }) => {
  const [verb = '', ...rest] = leadingOptions(program, args).operands;
  if (/^(?:artisan|console|rails|rake|php|drush|wp|mysql|psql)$/.test(verb))
    return commandIn([verb, ...rest], ELSEWHERE);
  if (!/^(?:exec|run)$/.test(verb)) return [];
  return [{ script: leadingOptions(program, rest).operands.join(' '), ...ELSEWHERE }];
};

const scriptsOf = (texts: string[]): Started[] => texts.map((script) => ({ script }));

const container: Wrapper = ({ program, args }) => {
  let words = leadingOptions(program, args).operands;
  if (words[0] === 'compose') words = leadingOptions('docker-compose', words.slice(1)).operands;
  if (words[0] === 'container') words = words.slice(1);
  if (words[0] !== 'exec' && words[0] !== 'run') return [];
  return commandIn(leadingOptions('docker:exec', words.slice(1)).operands.slice(1), ELSEWHERE);
};

const git: Wrapper = (command) => {
  const { operands, args } = command;
  const aliases = valuesOf(command, 'config').flatMap((setting) => {
    const [, name, text = ''] = /^alias\.([^=]+)=([^]*)$/.exec(setting) ?? [];
    if (name === undefined || name !== operands[0]) return [];
    const rest = args.slice(args.indexOf(name) + 1).join(' ');
    return `${text.startsWith('!') ? text.slice(1) : `git ${text}`} ${rest}`;
  });
  const scripts = [...aliases, ...valuesOf(command, 'exec')].map((script) => ({ script }));
  const [first, second] = operands;
  if (!(first === 'submodule' && second === 'foreach') && !(first === 'bisect' && second === 'run'))
    return scripts;
  const rest = leadingOptions('', args.slice(args.indexOf(second) + 1)).operands;
  return [{ script: rest.join(' ') }];
};

const WRAPPERS = byEachName<Wrapper>({
  [`env nohup nice ionice time stdbuf setsid chronic unbuffer caffeinate busybox exec strace ltrace
    cross-env dotenv env-cmd xvfb-run arch sandbox-exec taskpolicy noglob nocorrect pkexec run0
    systemd-run shx corepack spring`]: after(0),
  'timeout chroot taskset chrt repeat': after(1),
  xcrun: (command, written) =>
    has(leadingOptions('xcrun', command.args), 'find') ? [] : after(0)(command, written),
  // Linux gives it the command with `-c`, and macOS after the name of its log.
  script: (command, written) => {
    const own = valuesOf(leadingOptions('script', command.args, 1), 'command');
    return own.length > 0 ? scriptsOf(own) : after(1)(command, written);
  },
  'nix-shell': (command) => scriptsOf(valuesOf(command, 'command')),
  'concurrently cross-env-shell': ({ operands }) => scriptsOf(operands),
  osascript: (command) =>
    scriptsOf(
      valuesOf(command, 'eval').flatMap(
        (text) => /do shell script "([^"]*)"/.exec(text)?.[1] ?? [],
      ),
    ),
  'awk gawk mawk': (command) => scriptsOf(programsOf(command).flatMap(scriptsIn)),
  'mise nix op doppler dotenvx infisical aws-vault devbox': withSettings,
  direnv: (command, written) => (command.args[0] === 'exec' ? after(2)(command, written) : []),
  'sail ddev lando symfony heroku railway': application,
  'sudo doas': (command, written) => {
    const options = leadingOptions('sudo', command.args);
    if (has(options, 'list', 'edit')) return [];
    return options.operands.length > 0 ? after(0)(command, written) : scriptFromInput(command);
  },
  'command builtin': ({ args }) => {
    const options = leadingOptions('', args);
    return has(options, 'v', 'V') ? [] : [{ argv: options.operands, sharesShell: true }];
  },
  'su runuser': (command) => {
    const [script] = valuesOf(command, 'command');
    return script === undefined ? scriptFromInput(command) : [{ script }];
  },
  flock: (command, written) => {
    const [script] = valuesOf(leadingOptions('flock', command.args, 1), 'command');
    return script === undefined ? after(1)(command, written) : [{ script }];
  },
  watch: ({ args }) => [{ script: leadingOptions('watch', args).operands.join(' ') }],
  'sh bash dash zsh ksh ash fish': shell,
  eval: ({ args }) => [{ script: args.join(' '), sharesShell: true }],
  trap: ({ operands: [script = '', signal] }) =>
    signal && script !== '-' ? [{ script, isTrap: true }] : [],
  'source .': ({ operands: [file = ''], input }, written) => {
    const script = STDIN.test(file) ? input : written(file);
    return script === undefined ? [] : [{ script, sharesShell: true, takesInput: true }];
  },
  xargs,
  parallel,
  find,
  'npx pnpx bunx uvx': packageTool,
  npm: subcommand(/^(?:exec|x)$/),
  // These also run a package's program by its bare name. Only those that a guard knows are followed.
  'pnpm yarn bun': subcommand(
    /^(?:exec|dlx|x)$/,
    /^(?:prisma|rimraf|knex|sequelize|typeorm|drizzle-kit|supabase|cdk|wrangler|agent-hooks)$/,
  ),
  'uv poetry pipenv pipx pdm hatch conda mamba micromamba pixi rye volta': subcommand(/^run$/),
  'bundle asdf rbenv pyenv nodenv composer': subcommand(/^exec$/),
  ssh: (command) => {
    const script = leadingOptions('ssh', command.args, 1).operands.slice(1).join(' ');
    const started = script === '' ? scriptFromInput(command) : [{ script }];
    return started.map((one) => ({ ...one, ...ELSEWHERE }));
  },
  'docker podman nerdctl docker-compose': container,
  'kubectl oc': ({ operands, beforeDashes }) =>
    operands[0] === 'exec' ? commandIn(operands.slice(beforeDashes ?? 2), ELSEWHERE) : [],
  git,
});
