// One spelling for commands that do the same. A pattern and a call that are both put into it can be compared.
import { basename } from 'node:path';
import { isInterpreter } from '../../shell/inline-code';
import { has, leadingOptions, optionsOf } from '../../shell/options';
import type { Command } from '../../shell/reading';
import { byEachName, setOf } from '../../shell/table';

/** Gives the whole command anew, or nothing if it is spelt as usual. */
type Respelling = (program: string, args: string[]) => string[] | undefined | false;

const MAX_STEPS = 4;
/** Each of their operands is a task, wherever it stands. */
const TASK_RUNNERS = setOf('make gmake rake rails gradle gradlew mvn mvnw task');
/** What these package managers do themselves. Any other word is a script or a package's program. */
const OWN_VERBS =
  setOf(`add install remove rm uninstall update upgrade link unlink list ls init create
  test start publish pack patch env config info why audit version import set help`);
const KINDS = byEachName({
  'ns namespaces': 'namespace',
  'po pods': 'pod',
  'deploy deployments': 'deployment',
  'svc services': 'service',
  'no nodes': 'node',
  'cm configmaps': 'configmap',
  'sts statefulsets': 'statefulset',
  'persistentvolumeclaim persistentvolumeclaims': 'pvc',
  'persistentvolume persistentvolumes': 'pv',
  secrets: 'secret',
  jobs: 'job',
});

/** The pattern in the usual spelling. One that is only a program's name is about that very name. */
export function usualPattern(pattern: string): string {
  // Only where it names a branch does one of these two stand for the other.
  const [, verb, branch] = /^git (checkout|switch) (\w[\w/*-]*)$/.exec(pattern) ?? [];
  if (branch !== undefined) return `git ${verb === 'switch' ? 'checkout' : 'switch'} ${branch}`;
  const [name = '', ...args] = pattern.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
  const words = args.every((word) => word === '*') ? undefined : respelled(basename(name), args);
  return words?.join(' ') ?? pattern;
}

/** The commands, each followed by its other spellings. */
export function withUsualCommands(commands: Command[]): Command[] {
  return commands.flatMap((command) => {
    if (TASK_RUNNERS.has(command.program))
      return { ...command, doubtful: new Set(command.operands.keys()) };
    const usual = respelled(command.program, command.args);
    const [manager, ...rest] = usual ?? [command.program, ...command.args];
    const direct = /^(?:pnpm|yarn|bun)$/.test(manager ?? '') ? programIn('pnpm', rest) : undefined;
    const others = [usual, direct && !OWN_VERBS.has(direct[0] ?? '') ? direct : undefined];
    return [command, ...others.flatMap((words) => (words ? withWords(command, words) : []))];
  });
}

function withWords(command: Command, [program = '', ...args]: string[]): Command {
  return { ...command, program, args, ...optionsOf(program, args) };
}

function respelled(program: string, args: string[], step = 0): string[] | undefined {
  const respell = RESPELLINGS.get(program) ?? unlisted;
  const [next, ...rest] = (step < MAX_STEPS && respell(program, args)) || [];
  if (next === undefined || [next, ...rest].join(' ') === [program, ...args].join(' '))
    return undefined;
  return respelled(next, rest, step + 1) ?? [next, ...rest];
}

/** The command that follows a program's own flags, without its folder and its version. */
function programIn(program: string, args: string[]): string[] | undefined {
  const [tool, ...rest] = leadingOptions(program, args).operands;
  if (tool === undefined || tool.startsWith('*')) return undefined;
  return [basename(tool.replace(/(?<=.)@[^/@]*$/, '')), ...rest];
}

/** For a program whose subcommand starts another program. */
function after(subcommands: RegExp, program: string, args: string[]): string[] | undefined {
  const [verb = '', ...rest] = leadingOptions(program, args).operands;
  return subcommands.test(verb) ? programIn(program, rest) : undefined;
}

const script: Respelling = (program, args) => {
  const options = leadingOptions(program, args);
  const runsFile =
    !has(options, 'c', 'n', 'check', 'eval') && /[./]/.test(options.operands[0] ?? '');
  return runsFile && programIn(program, args);
};

const unlisted: Respelling = (program, args) => {
  const plain = /^(pip|python)[\d.]+$/.exec(program)?.[1];
  if (plain !== undefined) return [plain, ...args];
  if (program === 'python' && args[0] === '-m') return programIn('', args.slice(1));
  return isInterpreter(program) && !args.includes('-m') && script(program, args);
};

const packageManager: Respelling = (program, args) => {
  const [verb, name = '*'] = leadingOptions(program, args).operands;
  const at = args.indexOf(verb ?? '');
  const isNpm = program === 'npm';
  if (verb === 'run' && (isNpm ? /^(?:test|start|stop|restart)$/ : /^\w/).test(name))
    return [program, ...args.toSpliced(at, 1)];
  const words = args.map((word, index) =>
    word === '--location=global'
      ? '-g'
      : isNpm && index === at && word === 'add'
        ? 'install'
        : word,
  );
  return after(/^(?:exec|dlx|x)$/, program, args) ?? [program, ...words];
};

const RESPELLINGS = byEachName<Respelling>({
  'sh bash dash zsh ksh source .': script,
  'npx pnpx bunx uvx': programIn,
  'npm pnpm yarn bun': packageManager,
  'uv poetry pipenv pipx pdm': (program, args) => after(/^run$/, program, args),
  bundle: (program, args) => after(/^exec$/, program, args),
  sudo: (program, args) => {
    const [inner, ...rest] = programIn(program, args) ?? [];
    const own = args.slice(0, -rest.length - 1);
    return (
      inner !== undefined && [program, ...own, ...(respelled(inner, rest) ?? [inner, ...rest])]
    );
  },
  'apt-get': (_program, args) => ['apt', ...args],
  'docker-compose': (_program, args) => ['docker', 'compose', ...args],
  docker: (program, [noun, verb, ...rest]) => {
    const removes = verb === 'rm' || verb === 'remove';
    if (verb === undefined || /^(?:prune|ls|list)$|\*/.test(verb)) return undefined;
    if (noun === 'image') return [program, removes ? 'rmi' : verb, ...rest];
    return noun === 'container' && [program, removes ? 'rm' : verb, ...rest];
  },
  kubectl: (program, args) => {
    const kind = args.indexOf(optionsOf(program, args).operands[1] ?? '');
    const [name = '', ...rest] = args[kind]?.split('/') ?? [];
    return kind >= 0 && [program, ...args.toSpliced(kind, 1, KINDS.get(name) ?? name, ...rest)];
  },
  cargo: (program, [first, ...rest]) => first?.startsWith('+') && [program, ...rest],
  chmod: (program, args) => [program, ...args.map((word) => word.replace(/^0(?=\d{3}$)/, ''))],
  curl: (program, args) => [
    program,
    ...args.map((word, at) =>
      /^(?:-X|--request)$/.test(args[at - 1] ?? '') ? word.toUpperCase() : word,
    ),
  ],
});
