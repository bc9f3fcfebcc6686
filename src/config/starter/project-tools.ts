// The formatters and checkers that a project has, told from its files alone.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { at, parseJson, textAt } from '../../base/json';
import { textIn } from '../project-files';
import { foldersIn, workspacePackages } from './workspace-packages';

type Language = 'js' | 'python' | 'go' | 'rust';

export interface ProjectTool {
  name: string;
  language: Language;
  /** A tool that `formats` or `lints` takes files. One that `builds` checks the whole project. */
  role: 'formats' | 'lints' | 'builds';
  command: string;
  /** The endings of the files that it is for. */
  endings: string[];
  /** The file that shows that the project uses it, relative to `folder`. */
  evidence: string;
  /** Where it runs, relative to the workspace folder. */
  folder: string;
}

type Found = Omit<ProjectTool, 'language' | 'folder'>;

interface Folder {
  /** The first name in it that matches. */
  find(pattern: RegExp): string | undefined;
  has(path: string): boolean;
  read(name: string): Promise<string>;
  /** For a package of a monorepo, which can also run what is installed there. */
  top?: Folder;
}

const TYPESCRIPT = ['ts', 'tsx', 'mts', 'cts'];
const SCRIPTS = ['js', 'jsx', 'mjs', 'cjs', ...TYPESCRIPT];
const PYTHON = ['py', 'pyi'];
const FINDERS: Record<Language, (folder: Folder) => Promise<Found[]>> = {
  js: javaScriptTools,
  python: pythonTools,
  go: goTools,
  rust: rustTools,
};
/** Folders whose settings are seldom the project's own. */
const FOREIGN =
  /^(?:\.|(?:node_modules|vendor|third_party|examples?|tests?|fixtures|dist|build|target|venv)$)/;
const MAX_FOLDERS = 100;

/**
 * A language that has no tool at the top is looked for one folder down, as in `backend`. A monorepo's
 * packages add the tools that the top lacks.
 */
export async function findProjectTools(workspace: string): Promise<ProjectTool[]> {
  const packages = await workspacePackages(workspace);
  const below = (await foldersIn(workspace))
    .filter((name) => !FOREIGN.test(name))
    .slice(0, MAX_FOLDERS);
  const top = await folderAt(workspace);
  const atTop = await toolsIn(top, '.');
  const deeper: ProjectTool[] = [];
  for (const name of new Set([...below, ...packages])) {
    const folder = await folderAt(join(workspace, name));
    if (packages.includes(name)) folder.top = top;
    deeper.push(...(await toolsIn(folder, name)));
  }
  const covers = (ours: ProjectTool, tool: ProjectTool): boolean =>
    ours.language === tool.language &&
    (!packages.includes(tool.folder) ||
      ours.name === tool.name ||
      (ours.role === 'formats' && tool.role === 'formats'));
  return [...atTop, ...deeper.filter((tool) => !atTop.some((ours) => covers(ours, tool)))];
}

async function folderAt(path: string): Promise<Folder> {
  const names = (await readdir(path).catch(() => [])).sort();
  return {
    find: (pattern) => names.find((name) => pattern.test(name)),
    has: (name) => existsSync(join(path, name)),
    read: (name) => textIn(join(path, name)),
  };
}

async function toolsIn(view: Folder, folder: string): Promise<ProjectTool[]> {
  const tools: ProjectTool[] = [];
  for (const language of Object.keys(FINDERS) as Language[])
    for (const tool of await FINDERS[language](view)) tools.push({ ...tool, language, folder });
  return tools;
}

async function javaScriptTools(folder: Folder): Promise<Found[]> {
  const json = parseJson(await folder.read('package.json'));
  const ofTop = parseJson((await folder.top?.read('package.json')) ?? '');
  const versionOf = (name: string): string | undefined =>
    [json, ofTop]
      .map((it) => textAt(it, 'devDependencies', name) ?? textAt(it, 'dependencies', name))
      .find((version) => version !== undefined);
  // A shared configuration may bring the program along.
  const has = (name: string, program = name): boolean =>
    versionOf(name) !== undefined || folder.has(`node_modules/.bin/${program}`);
  const tools: Found[] = [];
  // Yarn's Plug'n'Play has no node_modules/.bin.
  const prefix = (folder.top ?? folder).has('.pnp.cjs') ? 'yarn ' : '';
  const add = (tool: Omit<Found, 'evidence'>, evidence: string | undefined | false): void => {
    if (evidence) tools.push({ ...tool, command: prefix + tool.command, evidence });
  };

  const prettier =
    folder.find(/^\.prettierrc|^prettier\.config\./) ??
    ((versionOf('prettier') ?? at(json, 'prettier')) !== undefined && 'package.json');
  const quiet = /^\D?[12]\./.test(versionOf('prettier') ?? '') ? '--loglevel' : '--log-level';
  add(
    {
      name: 'Prettier',
      role: 'formats',
      command: `prettier --write ${quiet} warn \${files}`,
      endings: [...SCRIPTS, 'vue', 'json', 'css', 'scss', 'md', 'yaml', 'yml'],
    },
    has('prettier') && prettier,
  );
  // Two formatters would undo each other's work.
  const isOnlyLinter = tools.length > 0;
  add(
    {
      name: 'Biome',
      role: isOnlyLinter ? 'lints' : 'formats',
      command: `biome ${isOnlyLinter ? 'lint' : 'check --write'} --no-errors-on-unmatched \${files}`,
      endings: isOnlyLinter ? SCRIPTS : [...SCRIPTS, 'json', 'jsonc', 'css'],
    },
    has('@biomejs/biome', 'biome') && folder.find(/^biome\.jsonc?$/),
  );
  const flat = folder.find(/^eslint\.config\./);
  add(
    {
      name: 'ESLint',
      role: 'lints',
      command: `eslint ${flat ? '--no-warn-ignored ' : ''}\${files}`,
      endings: SCRIPTS,
    },
    has('eslint') &&
      (flat ??
        folder.find(/^\.eslintrc/) ??
        (at(json, 'eslintConfig') !== undefined && 'package.json')),
  );
  const compiler = versionOf('vue-tsc') === undefined ? 'tsc' : 'vue-tsc';
  // A file that only lists other projects has no code of its own, and --noEmit would check nothing.
  const isList = /"references"\s*:\s*\[\s*\{/.test(await folder.read('tsconfig.json'));
  add(
    {
      name: compiler,
      role: 'builds',
      command: `${compiler} ${isList ? '--build' : '--noEmit'}`,
      endings: compiler === 'tsc' ? TYPESCRIPT : [...TYPESCRIPT, 'vue'],
    },
    has('typescript', 'tsc') && folder.find(/^tsconfig\.json$/),
  );
  return tools;
}

async function pythonTools(folder: Folder): Promise<Found[]> {
  const lists = [
    'pyproject.toml',
    'requirements-dev.txt',
    'requirements.txt',
    'setup.cfg',
    'Pipfile',
  ];
  const texts = await Promise.all(lists.map((name) => folder.read(name)));
  const evidenceOf = (tool: string, ownFile?: RegExp): string | undefined => {
    const mention = new RegExp(
      String.raw`^\[(?:tool\.)?${tool}[\].]|(?:^|["'])${tool}(?:["'\[]|[ \t]*(?:[<>=~!]|\r?$))`,
      'm',
    );
    return (
      (ownFile && folder.find(ownFile)) ?? lists.find((_name, at) => mention.test(texts[at] ?? ''))
    );
  };
  const programOf = (tool: string): string => {
    if (folder.has('uv.lock')) return `uv run --quiet ${tool}`;
    if (folder.has('poetry.lock')) return `poetry run ${tool}`;
    if (folder.has('Pipfile.lock')) return `pipenv run ${tool}`;
    const inVenv = ['.venv/bin', 'venv/bin', '.venv/Scripts'].map((bin) => `${bin}/${tool}`);
    return inVenv.find((path) => folder.has(path) || folder.has(`${path}.exe`)) ?? tool;
  };
  const tool = (name: string, role: Found['role'], args: string, evidence?: string): Found[] =>
    evidence === undefined
      ? []
      : [{ name, role, command: `${programOf(name)} ${args}`, endings: PYTHON, evidence }];
  const [ruff, black] = [evidenceOf('ruff', /^\.?ruff\.toml$/), evidenceOf('black')];
  // Without --force-exclude, ruff checks a file that it is handed even if the project excludes it.
  const flags = '--quiet --force-exclude ${files}';
  return [
    ...tool('black', 'formats', '--quiet ${files}', black),
    ...tool('ruff', 'formats', `format ${flags}`, black === undefined ? ruff : undefined),
    ...tool('ruff', 'lints', `check ${flags}`, ruff),
    ...tool('flake8', 'lints', '${files}', evidenceOf('flake8', /^\.flake8$/)),
    ...tool('mypy', 'lints', '--no-error-summary ${files}', evidenceOf('mypy', /^\.?mypy\.ini$/)),
  ];
}

function goTools(folder: Folder): Promise<Found[]> {
  const keys = { endings: ['go'], evidence: 'go.mod' };
  const tools: Found[] = [
    { name: 'gofmt', role: 'formats', command: 'gofmt -w ${files}', ...keys },
    { name: 'go vet', role: 'builds', command: 'go vet ./...', ...keys },
  ];
  return Promise.resolve(folder.has('go.mod') ? tools : []);
}

async function rustTools(folder: Folder): Promise<Found[]> {
  if (!folder.has('Cargo.toml')) return [];
  // `cargo fmt` would format the whole crate, and rustfmt by itself does not read the edition.
  const edition = /^edition\s*=\s*["'](\d+)/m.exec(await folder.read('Cargo.toml'))?.[1] ?? '2021';
  const keys = { endings: ['rs'], evidence: 'Cargo.toml' };
  const check = 'cargo check --quiet --workspace --all-targets --message-format short';
  return [
    {
      name: 'rustfmt',
      role: 'formats',
      command: `rustfmt --edition ${edition} \${files}`,
      ...keys,
    },
    { name: 'cargo check', role: 'builds', command: check, ...keys },
  ];
}
