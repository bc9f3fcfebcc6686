// @module-tag posix
// A rule names a branch or a file, and the call reaches it without saying so. No line here is run.
import { utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startInProcess } from '../support/in-process';
import { bash, gate, scratch } from '../support/scratch';

const block = { decision: 'block', reason: 'No.' };

/** Checks the decision that is expected for each line. */
async function check(filters, prepare, expected: Record<string, string>) {
  const place = scratch([gate('rule', { ...block, ...filters })]);
  prepare(place.work);
  const { emit } = await startInProcess(undefined, undefined, {}, place);
  const wrong = [];
  for (const [decision, text] of Object.entries(expected))
    for (const line of text.trim().split(/\n\s*/)) {
      const { decision: given = 'pass' } = await emit(bash(line));
      if (given !== decision) wrong.push(`${given}: ${line}`);
    }
  expect(wrong).toEqual([]);
}

describe('a rule on a push', () => {
  const on =
    (branch, ...settings) =>
    (work) => {
      work.init().commit('Start');
      work.git('remote', 'add', 'origin', '../remote.git');
      work.git('checkout', '--quiet', '-B', branch);
      for (const setting of settings) work.git('config', ...setting.split('='));
    };
  const main = { commands: 'git push origin main' };

  test('takes every refspec that ends at its branch', () =>
    check(main, on('topic'), {
      block: `git push origin HEAD:main
        git push origin main:main
        git push origin +main
        git push origin refs/heads/main
        git push origin topic topic:refs/heads/main
        git push origin :main
        git push ../remote.git HEAD:main
        git push --all
        git push --mirror origin
        git push origin 'refs/heads/*:refs/heads/*'
        git checkout main && git merge topic && git push
        git branch -M main && git push -u origin HEAD
        git -c push.default=matching push`,
      ask: `git checkout - && git push
        cd "$DIR" && git push
        git push origin "HEAD:$TARGET"`,
      pass: `git push
        git push -u origin HEAD
        git push origin main:backup
        git push origin topic/main
        git push fork HEAD:main
        git push origin "$(git branch --show-current)"
        git push && git checkout main`,
    }));

  test('knows the current branch', () =>
    check(main, on('main'), {
      block: `git push
        git push origin
        git push -u origin HEAD
        git push origin @
        git checkout file.txt && git push
        git push origin "$(git rev-parse --abbrev-ref HEAD)"`,
      pass: `git push --tags
        git push origin topic
        git checkout -b topic && git push -u origin HEAD
        git switch -c topic && git push`,
    }));

  test.each([
    [['push.default=upstream', 'branch.topic.merge=refs/heads/main'], 'block'],
    [['remote.origin.push=refs/heads/topic:refs/heads/main'], 'block'],
    [['push.default=current', 'branch.topic.merge=refs/heads/main'], 'pass'],
  ])('follows the settings %j', (settings, decision) =>
    check(main, on('topic', ...settings), { [decision]: 'git push\ngit push origin topic' }),
  );

  test('keeps its flags and its wildcards', () =>
    check({ commands: ['git push --force * main', 'git push * release/*'] }, on('main'), {
      block: 'git push -f\ngit push origin +HEAD\ngit push origin HEAD:release/1',
      pass: 'git push\ngit push origin +topic',
    }));
});

function project(work) {
  const names = 'migrations/1.py migrations/1.ts seeds/1.sql src/a.ts src/a.py made/a.ts old/a.ts';
  for (const name of names.split(' ')) work.write(name, 'text');
  work.write('.gitignore', 'made\n');
  work.write('.prettierignore', '# Kept as it is\nold/\n');
  const scripts = { format: 'prettier --write .', lint: 'eslint .', all: 'npm run format' };
  utimesSync(work.write('package.json', JSON.stringify({ scripts })), 1000, 1000);
  utimesSync(work.write('package-lock.json', '{}'), 1000, 1000);
}

describe('a rule on writes', () => {
  test('takes a formatter that rewrites a folder above its files', () =>
    check({ writes: 'migrations/' }, project, {
      block: `prettier --write .
        npx prettier --write '**/*.{ts,md}'
        pnpm prettier --write .
        ruff format
        uv run ruff check --fix
        ruff format --config pyproject.toml
        eslint --fix .
        black migrations/1.py
        python -m isort .
        cd src && black ..
        npm run all
        npm run lint -- --fix
        git checkout HEAD~1 migrations`,
      ask: 'black $(git diff --name-only)',
      pass: `prettier --check .
        prettier --write src
        prettier --write . '!migrations'
        ruff format --check
        ruff format --exclude migrations
        ruff check
        cd src && ruff format
        cargo fmt
        go fmt ./...
        npm run lint
        git checkout migrations`,
    }));

  test('leaves a formatter that would not touch its files', () =>
    check({ writes: ['seeds/', 'made/', 'old/', '*.lock'] }, project, {
      pass: 'prettier --write .\nruff format',
      block: 'sqlfluff fix\neslint --fix',
    }));

  test('takes a package manager that changes its lock file', () =>
    check({ writes: 'package-lock.json' }, project, {
      block: `npm install left
        npm i -D left
        cd src && npm uninstall left
        npm update
        npm audit fix
        jq . a.json > package.json && npm install`,
      pass: `npm install
        npm ci
        npm install -g left
        npm install --no-save left
        npm install --dry-run left
        npm audit
        yarn add left
        black "$FILE"`,
    }));

  test('takes a plain install once the manifest is newer than the lock file', () =>
    check(
      { writes: 'package-lock.json' },
      (work) => {
        project(work);
        utimesSync(work.at('package.json'), 2000, 2000);
      },
      { block: 'npm install', pass: 'npm ci' },
    ));
});

test('${files} gets the files that a formatter takes, and never their folder', async () => {
  const place = scratch([gate('check', { writes: 'migrations/', command: 'true ${files}' })]);
  project(place.work);
  const given = [];
  const attempt = ({ files }) => void given.push(files);
  const { emit } = await startInProcess(undefined, attempt, {}, place);
  await emit(bash('ruff format'));
  expect(given).toEqual([[place.work.at('migrations/1.py')]]);
});

test.each([{ decision: 'allow' }, { command: 'true' }])(
  'a hook that can grant, as %j can, takes only what is written',
  async (action) => {
    const trigger = 'PermissionRequest';
    const place = scratch([
      gate('push', { trigger, commands: 'git push origin main', ...action }),
      gate('write', { trigger, writes: ['package*.json', '*.py'], ...action }),
    ]);
    project(place.work);
    place.work.init().commit('Start');
    const attempt = () => ({ answer: { decision: 'allow' } });
    const { emit } = await startInProcess(undefined, attempt, {}, place);
    const ask = async (line) => (await emit(bash(line, { hook_event_name: trigger }))).decision;
    expect(await ask('git push origin main')).toBe('allow');
    for (const line of ['git push', 'git push origin +HEAD:main', 'npm i left', 'ruff format'])
      expect(await ask(line), line).toBeUndefined();
  },
);
