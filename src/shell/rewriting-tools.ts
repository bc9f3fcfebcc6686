// The programs that rewrite files which their line does not name: formatters and package managers.
import { has, says } from './options';
import type { Command } from './reading';
import { byEachName } from './table';

export interface Formatter {
  /** The endings of the files that it takes from a folder. */
  endings: string;
  rewrites(command: Command): boolean;
  /** The files in its working folder that list what it leaves alone. */
  ignoreFiles?: string[];
}

interface PackageManager {
  manifest: string;
  locks: string[];
  /** The subcommands that change both files. */
  changes: RegExp;
  /** Those that write the lock file if the manifest has changed. */
  installs?: RegExp;
}

const SCRIPTS = 'js jsx mjs cjs ts tsx mts cts vue svelte astro';
const STYLES = 'css scss less';
const PYTHON = 'py pyi ipynb';
const GIT = ['.gitignore'];

const withFlag =
  (...flags: string[]) =>
  (command: Command): boolean =>
    has(command, ...flags);

/** For a program that rewrites unless it is told only to report. */
const unlessChecking =
  (...subcommands: string[]) =>
  (command: Command): boolean =>
    (subcommands.length === 0 || says(command, ...subcommands)) &&
    !has(command, 'check', 'check-only', 'diff', 'dry-run', 'verify-no-changes', 'test', 'lint');

export const FORMATTERS = byEachName<Formatter>({
  prettier: {
    endings: `${SCRIPTS} ${STYLES} json jsonc json5 md mdx yml yaml html graphql`,
    rewrites: withFlag('write'),
    ignoreFiles: [...GIT, '.prettierignore'],
  },
  'eslint oxlint standard xo': {
    endings: SCRIPTS,
    rewrites: withFlag('fix'),
    ignoreFiles: ['.eslintignore'],
  },
  biome: {
    endings: `${SCRIPTS} css json jsonc graphql`,
    rewrites: withFlag('write', 'fix', 'apply', 'apply-unsafe'),
  },
  'deno dprint': {
    endings: `${SCRIPTS} ${STYLES} json jsonc md yml yaml toml`,
    rewrites: (command) => unlessChecking('fmt')(command) || has(command, 'fix'),
    ignoreFiles: GIT,
  },
  stylelint: { endings: STYLES, rewrites: withFlag('fix'), ignoreFiles: ['.stylelintignore'] },
  'markdownlint markdownlint-cli2': {
    endings: 'md',
    rewrites: withFlag('fix'),
    ignoreFiles: ['.markdownlintignore'],
  },
  ruff: {
    endings: PYTHON,
    rewrites: (command) =>
      unlessChecking('format')(command) ||
      (has(command, 'fix', 'fix-only') && !has(command, 'diff')),
    ignoreFiles: GIT,
  },
  black: { endings: PYTHON, rewrites: unlessChecking(), ignoreFiles: GIT },
  isort: {
    endings: PYTHON,
    rewrites: (command) => unlessChecking()(command) && !has(command, 'c'),
  },
  'autopep8 autoflake yapf docformatter': { endings: PYTHON, rewrites: withFlag('i', 'in-place') },
  'gofmt gofumpt goimports': { endings: 'go', rewrites: withFlag('w') },
  go: { endings: 'go', rewrites: ({ operands: [verb] }) => verb === 'fmt' || verb === 'fix' },
  'golangci-lint': { endings: 'go', rewrites: withFlag('fix') },
  cargo: {
    endings: 'rs',
    rewrites: (command) =>
      !command.args.includes('--check') && (says(command, 'fmt', 'fix') || has(command, 'fix')),
    ignoreFiles: GIT,
  },
  rustfmt: { endings: 'rs', rewrites: unlessChecking() },
  'rubocop standardrb': {
    endings: 'rb rake gemspec',
    rewrites: withFlag('a', 'A', 'x', 'autocorrect', 'autocorrect-all', 'auto-correct', 'fix'),
  },
  'terraform tofu': { endings: 'tf tfvars', rewrites: unlessChecking('fmt') },
  'sqlfluff sqlfmt': {
    endings: 'sql',
    rewrites: (command) => unlessChecking()(command) && !says(command, 'lint', 'parse', 'render'),
    ignoreFiles: ['.sqlfluffignore'],
  },
  'clang-format': { endings: 'c h cc cpp hpp', rewrites: withFlag('i') },
  shfmt: { endings: 'sh bash', rewrites: withFlag('w', 'write') },
  dotnet: { endings: 'cs vb', rewrites: unlessChecking('format') },
  dart: { endings: 'dart', rewrites: unlessChecking('format') },
  mix: {
    endings: 'ex exs',
    rewrites: (command) => says(command, 'format') && !has(command, 'check-formatted'),
  },
  swiftformat: { endings: 'swift', rewrites: unlessChecking() },
  ktlint: { endings: 'kt kts', rewrites: withFlag('F', 'format') },
  'pint phpcbf': { endings: 'php', rewrites: unlessChecking() },
  'php-cs-fixer': { endings: 'php', rewrites: unlessChecking('fix') },
});

const NODE = {
  manifest: 'package.json',
  changes: /^(?:(?:install|i|add) .|(?:uninstall|remove|rm|update|up|upgrade|dedupe)\b|audit fix)/,
  installs: /^(?:install|i)$/,
};
const PYPROJECT = { manifest: 'pyproject.toml', changes: /^(?:add|remove|update)\b/ };

export const PACKAGE_MANAGERS = byEachName<PackageManager>({
  npm: {
    ...NODE,
    locks: ['package-lock.json'],
    changes: new RegExp(`${NODE.changes.source}|^version .`),
  },
  pnpm: { ...NODE, locks: ['pnpm-lock.yaml'] },
  yarn: { ...NODE, locks: ['yarn.lock'], installs: /^(?:install)?$/ },
  bun: { ...NODE, locks: ['bun.lock', 'bun.lockb'] },
  uv: { ...PYPROJECT, locks: ['uv.lock'], installs: /^(?:lock|sync)\b/ },
  poetry: { ...PYPROJECT, locks: ['poetry.lock'], installs: /^(?:lock|install)\b/ },
  pdm: { ...PYPROJECT, locks: ['pdm.lock'], installs: /^(?:lock|install)\b/ },
  pipenv: { ...NODE, manifest: 'Pipfile', locks: ['Pipfile.lock'], installs: /^(?:lock|install)$/ },
  cargo: {
    manifest: 'Cargo.toml',
    locks: ['Cargo.lock'],
    changes: /^(?:add|remove|rm|update|generate-lockfile)\b/,
  },
  go: { manifest: 'go.mod', locks: ['go.sum'], changes: /^(?:get|mod (?:tidy|edit))\b/ },
  bundle: {
    manifest: 'Gemfile',
    locks: ['Gemfile.lock'],
    changes: /^(?:add|remove|update)\b/,
    installs: /^(?:install|lock)?$/,
  },
  composer: {
    manifest: 'composer.json',
    locks: ['composer.lock'],
    changes: /^(?:require|remove|update|upgrade)\b/,
  },
});
