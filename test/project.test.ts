// @module-tag posix
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { CODES } from '../src/base/codes';
import { scratch } from './support/scratch';
import { runScript } from './support/script';

test('the demonstration runs a save and a commit, and shows a redacted secret', () => {
  const { status, stdout } = runScript(['scripts/start.ts']);
  expect(status).toBe(0);
  expect(stdout).toContain("[review-on-save] | > export const token = '[REDACTED]';");
  expect(stdout).toMatch(/describe-commit +GitCommit \w{12} +succeeded/);
  expect(stdout).toContain('--install-extension');
  expect(stdout).not.toMatch(/tok_\w{12}/);
});

test.each([
  ['src/host/hook-host.ts', 'vscode', 1],
  ['workers/steps.ts', 'vscode', 1],
  ['src/editor/log-pane.ts', 'vscode', 0],
  ['src/editor/log-pane.ts', 'node:child_process', 1],
])('7.3 in %s, importing %s is %d lint error(s)', async (filePath, name, count) => {
  const eslint = new ESLint({ overrideConfig: ts.configs.disableTypeChecked });
  const [{ messages }] = await eslint.lintText(`import '${name}';\n`, { filePath });
  expect(messages.map((message) => message.ruleId)).toEqual(
    Array(count).fill('no-restricted-imports'),
  );
});

test(
  'the linter refuses each import that goes against the layers, and no other',
  { tags: 'slow', timeout: 300_000 },
  () => {
    const { work } = scratch();
    for (const name of ['src', 'workers', '.dependency-cruiser.mjs'])
      cpSync(name, work.at(name), { recursive: true });
    const faults = [
      ['layers', 'src/base/upward.ts', "import type { Trigger } from '../model/triggers';"],
      ['layers', 'src/git/sideways.ts', "await import('../config/locations');"],
      ['layers', 'workers/sideways.ts', "export * from '../src/connect/dialects/translate';"],
      ['in-a-layer', 'src/loose.ts', "import './base/json';"],
      ['a-host-runs-no-hook-git-or-pattern', 'src/editor/glob.ts', "import '../base/glob';"],
      ['the-model-does-no-io', 'src/model/reads.ts', "import 'node:fs';"],
      ['no-cycles', 'src/base/egg.ts', "import type { Hen } from './hen';"],
    ];
    for (const [, name, text] of faults) work.write(name, text);
    work.write('src/base/hen.ts', "import './egg';");
    const { status, stdout } = spawnSync(
      resolve('node_modules/.bin/depcruise'),
      ['src', 'workers'],
      {
        cwd: work.path,
        encoding: 'utf8',
        env: { ...process.env, NO_COLOR: '1' },
      },
    );
    const found = Array.from(stdout.matchAll(/error (\S+): (\S+)/g), (match) =>
      match.slice(1).join(),
    );
    expect([...new Set(found)].sort()).toEqual(faults.map((row) => row.slice(0, 2).join()).sort());
    expect(status).not.toBe(0);
  },
);

test('the manual explains exactly the codes that exist', () => {
  const rows = readFileSync('docs/codes.md', 'utf8').matchAll(/^\| `([A-Z_]+)`/gm);
  expect(Array.from(rows, (row) => row[1]).sort()).toEqual([...CODES].sort());
});
