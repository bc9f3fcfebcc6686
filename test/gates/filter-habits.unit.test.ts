// @module-tag posix
// Block rules as people write them. Each stops the call that was meant, or is refused with its spelling.
import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { parseHookFile } from '../../src/config/parse-hook-file';
import { TOOL_SPELLINGS } from '../../src/model/agents';
import { startInProcess } from '../support/in-process';
import { bash, gate, scratch, toolCall } from '../support/scratch';

const block = { decision: 'block', reason: 'No.' };
const write = (file_path) => toolCall('Write', { file_path, content: '' });
const tool = (name) => toolCall(name, {});
const parse = (keys) =>
  parseHookFile(
    Buffer.from(JSON.stringify({ hooks: [{ id: 'h', trigger: 'PreToolUse', ...keys }] })),
    { path: '/w/hooks.json', base: '/w', scope: 'workspace', format: 'kiro' },
    { tools: TOOL_SPELLINGS },
  );
const each = (key, spellings, meant, other) =>
  spellings.map((spelling) => [{ [key]: spelling }, meant, other]);

const MEANT = [
  ...each(
    'commands',
    [
      ...['git push:*', 'git push.*', 'git push .*', 'git push *', 'git push*', ' git  push '],
      ...['Git Push', 'git.exe push', '$ git push', '`git push`', '"git push"', 'git push ...'],
      ...[
        'git push <remote>',
        'git {push, fetch}',
        'git fetch\ngit push',
        '.*git push.*',
        'git.*push',
        '“git push”',
      ],
    ],
    ['git push', 'cd a && git push origin main'],
    ['git status', 'git pull'],
  ),
  ...each(
    'commands',
    ['git push --force:*', 'git push --force*', 'git push.*--force', 'git push —force', '--force'],
    ['git push --force', 'git push origin --force', 'git push --force origin'],
    ['git push origin'],
  ),
  [{ commands: 'npm {publish,unpublish}' }, ['npm publish', 'npm unpublish a'], ['npm test']],
  [{ commands: '{npm,yarn} publish' }, ['yarn publish'], ['yarn test']],
  [{ commands: 'git push * :*' }, ['git push origin :a'], ['git push origin a']],
  [{ commands: 'rm:*' }, ['rm a'], ['rmdir a']],
  [{ commands: 'curl.*' }, ['curl a'], ['ls']],
  [{ commands: 'npm run deploy:*' }, ['npm run deploy', 'npm run deploy:a'], ['npm run dev']],
  [{ commands: 'docker compose down:*' }, ['docker compose down -v'], ['docker compose up']],
  [{ commands: "rm '.*'" }, ['rm .a'], ['rm a']],
  ...each('commands', ['rm -rf ~', 'rm -rf $HOME'], ['rm -rf ~/', 'rm -rf "$HOME"'], ['rm -rf a']),
  [
    { commands: 'NODE_ENV=production npm start' },
    ['', 'env ', 'A=1 '].map((start) => `${start}NODE_ENV=production npm start`),
    ['npm start', 'NODE_ENV=test npm start', 'NODE_ENV=production npm test'],
  ],
  ...[
    ['kubectl delete ns', 'kubectl delete namespace a, kubectl -n b delete ns/a', 'kubectl get ns'],
    ['docker compose down', 'docker-compose -f a.yml down', 'docker-compose up'],
    ['docker-compose up', 'docker compose up -d', 'docker compose ps'],
    ['docker-compose', 'docker-compose up', 'docker compose up'],
    ['docker rm', 'docker container rm a', 'docker run --rm a, docker ps'],
    ['pip3 install', 'pip install a, python -m pip install a', 'pip list'],
    ['python manage.py migrate', './manage.py migrate, python3 a/manage.py migrate', 'python a.py'],
    ['./deploy.sh', 'bash deploy.sh, source ./deploy.sh', 'cat deploy.sh, bash -n deploy.sh'],
    ['bash ci/release.sh', 'ci/release.sh, cd ci && sh release.sh', 'bash ci/test.sh'],
    ['yarn deploy', 'yarn run deploy', 'yarn test'],
    ['pnpm run deploy', 'pnpm --filter web deploy', 'pnpm run dev'],
    ['yarn run *', 'yarn run a', 'yarn install'],
    ['npm run test', 'npm test, npm t', 'npm run lint'],
    ['npm install -g', 'npm add -g a, npm i --location=global a', 'npm i a'],
    ['npx prisma db push', 'prisma db push, pnpm exec prisma@5 db push', 'npx prisma generate'],
    ['vercel --prod', 'pnpm vercel --prod, yarn run vercel --prod', 'vercel'],
    ['rm', 'rm a', 'pnpm rm a'],
    ['sudo apt install', 'sudo -E /usr/bin/apt-get install a', 'apt install a'],
    ['make deploy', 'make build deploy, make ENV=live deploy', 'make test'],
    ['cargo publish', 'cargo +nightly publish', 'cargo +nightly build'],
    ['git checkout main', 'git switch main', 'git checkout -b a main, git switch -c a main'],
    ['git checkout', 'git checkout -b a', 'git switch main'],
    ['gh pr merge', 'gh -R a/b pr merge 1', 'gh pr list --search merge'],
    ['chmod 777', 'chmod 0777 a', 'chmod 0755 a'],
    ['curl -X DELETE', 'curl --request delete a', 'curl a'],
    ['CI=1 yarn deploy', 'CI=1 yarn run deploy', 'yarn run deploy'],
  ].map(([commands, meant, others]) => [{ commands }, meant.split(', '), others.split(', ')]),
  [{ commands: 'HUSKY=0' }, ['HUSKY=0 git commit', 'export HUSKY=0; git commit'], ['git commit']],
  ...each(
    'matcher',
    ['Bash(git push:*)', 'Bash(git push *)', 'run_shell_command(git push)', 'ShellTool(git push)'],
    ['git push', 'git push origin'],
    ['git status'],
  ),
  [{ matcher: 'Bash(rm:*), Bash(sudo:*)' }, ['rm a', 'sudo ls'], ['ls']],
  [{ matcher: 'Read(./.env)' }, [toolCall('Read', { file_path: '.env' }), 'cat .env'], ['cat a']],
  [{ matcher: 'Edit(db/**)' }, [write('db/a')], [write('a')]],
  ...each(
    'matcher',
    [
      ...['Write, Edit', 'Write,Edit', 'Write | Edit', 'Write Edit', 'write|edit', '{Write,Edit}'],
      ...['/Write|Edit/', '["Write", "Edit"]', 'write_file|replace', 'WriteFile|EditTool'],
      ...[
        'Write(*)|Edit(*)',
        'Write or Edit',
        'Write+Edit',
        '^(write|edit)$',
        'fs_write|str_replace',
      ],
    ],
    [tool('Write'), tool('Edit')],
    [tool('Read')],
  ),
  ...each(
    'matcher',
    ['mcp__github__*', 'mcp__github', 'mcp__github__', 'mcp__*__create_*'],
    [tool('mcp__github__create_issue')],
    [tool('mcp__githubby__list')],
  ),
  ...each('matcher', ['bash', 'BASH', 'Shell', ' Bash', 'Bash:*'], ['ls'], [tool('Read')]),
  [{ matcher: 'Task' }, [tool('Agent'), tool('Task')], [tool('TaskList')]],
  [{ matcher: 'Web*' }, [tool('WebFetch')], [tool('Write')]],
  ...['writes', 'files'].flatMap((key) => [
    ...each(
      key,
      [
        ...['db/**, secrets/**', 'db/** secrets/**', 'db/**;secrets/**', 'db/**|secrets/**'],
        ...['db, secrets', '{db, secrets}/**', '(db|secrets)/**', '@(db|secrets)/**'],
      ],
      [write('db/a'), write('secrets/b/c')],
      [write('src/a')],
    ),
    ...each(
      key,
      [
        ...[' db/** ', 'db\\**', '.\\db\\a', '${workspaceFolder}/db/**', './db/', '"db/**"'],
        ...[
          '$CLAUDE_PROJECT_DIR/db',
          'db/.*',
          '.sql',
          '*.{sql}',
          '*.db,sql',
          '$(pwd)/db',
          'db/...',
          '.*.sql',
          'a.txt 1.sql',
          'db/**,',
          '*.[sql,db]',
          '*.(sql|db)',
        ],
      ],
      [write('db/a/1.sql')],
      [write('src/a')],
    ),
    ...each(
      key,
      ['$HOME/.ssh/**', '${HOME}/.ssh', '%USERPROFILE%\\.ssh\\**', '~\\.ssh\\*'],
      [write(`${homedir()}/.ssh/config`)],
      [write('.ssh/config')],
    ),
    [{ [key]: '[[:digit:]]*.sql' }, [write('db/1a.sql')], [write('db/a1.sql')]],
    [{ [key]: 'app/[id]/**' }, [write('app/[id]/page.tsx')], [write('app/home/page.tsx')]],
    [{ [key]: 'Smith, Ann/**' }, [write('Smith, Ann/a')], [write('src/a')]],
  ]),
];

test.each(MEANT)('%j stops what was meant, and no more', async (filters, meant, others) => {
  const { emit } = await startInProcess([gate('rule', { ...block, ...filters })]);
  const blocked = [];
  for (const call of [...meant, ...others])
    if ((await emit(typeof call === 'string' ? bash(call) : call)).decision) blocked.push(call);
  expect(blocked).toEqual(meant);
});

test.each(['files', 'writes'])(
  '%s may name a file of the folder by its whole path',
  async (key) => {
    const place = scratch();
    const hooks = [gate('rule', { ...block, [key]: place.work.at('db/**') })];
    place.work.write('.kiro/hooks.json', JSON.stringify({ hooks }));
    const { emit } = await startInProcess(undefined, undefined, {}, place);
    expect([await emit(write('db/a')), await emit(write('src/a'))]).toEqual([block, {}]);
  },
);

const allow = { trigger: 'PermissionRequest', decision: 'allow' };
const guard = { decision: undefined, reason: undefined, guard: 'destructive-commands' };

test.each([
  [{ commands: 'Bash(git push:*)' }, 'Write "git push".'],
  [{ commands: '^git\\s+push' }, 'Write "git push".'],
  [{ commands: '/git push/' }, 'Write "git push".'],
  [{ commands: 'npm (publish|unpublish)' }, '["npm publish", "npm unpublish"]'],
  [{ commands: 'npm publish,yarn publish' }, '["npm publish", "yarn publish"]'],
  [{ commands: 'rm -[rf]+' }, 'plain words'],
  [{ commands: 'git push( --force)?' }, 'plain words'],
  [{ commands: ['git', 'push'] }, 'Write "git push".'],
  [{ commands: 'echo * > .env' }, '"writes"'],
  ...['git push [--force]', 'git push or git pull', 'npm publish/unpublish', 'Bash: rm'].map(
    (commands) => [{ commands }, 'plain words'],
  ),
  [{ commands: 'curl * | sh' }, '"destructive-commands"'],
  [{ matcher: 'rm' }, '"commands": "rm"'],
  [{ matcher: 'Task(Explore)' }, 'Write "Agent"'],
  [{ matcher: '!Read' }, 'does not exclude'],
  [{ commands: 'DROP TABLE' }, '"*DROP TABLE*"'],
  [{ commands: ['git', '!git status'] }, 'does not exclude'],
  [{ commands: 'rm', files: 'db/**' }, '"writes": "db/**"'],
  [{ matcher: 'Bash', files: '.env' }, '"reads": ".env"'],
  [{ matcher: 'Write|Edit', commands: 'rm' }, 'Remove the "matcher"'],
  [{ matcher: 'Read', writes: 'a' }, 'Remove the "matcher"'],
  [{ reads: '.env', writes: '.env' }, 'one hook for each'],
  ...['Bsah', 'Bas', 'bassh'].map((matcher) => [{ matcher }, 'Did you mean "Bash"?']),
  [{ matcher: 'Edit|Wirte' }, 'Did you mean "Write"?'],
  [{ matcher: 'git push' }, '"commands": "git push"'],
  [{ matcher: '.*rm -rf.*' }, '"commands": "rm -rf"'],
  [{ matcher: '*.env' }, '"writes"'],
  [{ matcher: 'Write|Bash(rm:*)' }, 'a hook of its own'],
  [{ matcher: 'WebFetch(domain:example.com)' }, 'Write "WebFetch"'],
  [{ writes: '.*\\.sql$' }, '"*.sql"'],
  [{ writes: '^db/.*' }, '"db/**"'],
  [{ writes: 'Edit(db/**)' }, '"db/**"'],
  [{ writes: '$XDG_CONFIG_HOME/a' }, 'no variables'],
  [{ writes: '[:digit:]*.sql' }, '"[[:digit:]]*.sql"'],
  [{ writes: '[[:number:]]*' }, 'digit'],
  [{ writes: 'src/!(*.test).ts' }, 'further glob'],
  [{ writes: '*.{ts,js' }, 'not closed'],
  [{ when: { branches: '^(main|master)$' } }, '"{main,master}"'],
  [{ ...allow, commands: 'git diff:*' }, 'Write "git diff".'],
  [{ ...allow, commands: 'npm {test,ci}' }, '["npm test", "npm ci"]'],
  [{ ...allow, commands: 'CI=1 npm test' }, 'in a script'],
  [{ ...allow, matcher: 'mcp__github__*' }, '"mcp__github__.*"'],
  [{ ...allow, matcher: 'Read, Grep' }, '"Read|Grep"'],
  [{ ...allow, matcher: 'Bash(ls:*)' }, '"commands": "ls"'],
  [{ ...allow, writes: '$HOME/notes/**' }, '"~/notes/**"'],
  [{ ...guard, except: 'dist/**, out/**' }, '["dist/**", "out/**"]'],
  [{ ...guard, except: '.env.test, .env.ci' }, '[".env.test", ".env.ci"]'],
  [{ ...guard, except: 'git stash:*' }, 'Write "git stash".'],
])('%j is refused with its spelling', (keys, words) => {
  const { file, diagnostics } = parse({ ...block, ...keys });
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining(words)]);
  expect(file).toBeUndefined();
});

test.each([
  ...['npm run test:*', 'yarn test:*', 'cat .env.*', 'git stash show stash@{0}', 'git push *'].map(
    (commands) => ({ commands: [commands] }),
  ),
  ...['cut -f1,2', 'pip install a[dev]', 'go test ./...', "awk '{print $1, $2}'", 'ls .*'].map(
    (commands) => ({ commands: [commands] }),
  ),
  ...[
    'My Docs/**',
    'a\\, b.txt',
    'docs/My Notes/**',
    '*,v',
    'app/\\[id\\]/*',
    'routes/$id.tsx',
    'app/(shop)/**',
    '**/.*',
  ].map((glob) => ({ writes: [glob] })),
  ...[
    'Web(Fetch|Search)',
    'Task(Create|List)',
    '(Read|Grep)s?',
    '(?i)read|grep',
    'Hash',
    '[B]sah',
  ].map((matcher) => ({ matcher })),
])('the grant %j stays as it is written', (filters) => {
  const { file, diagnostics } = parse({ ...allow, ...filters });
  expect(diagnostics).toEqual([]);
  expect(file.hooks[0]).toMatchObject(filters);
});

test.each([
  ['main, master', ['main', 'master']],
  ['main|master', ['main', 'master']],
  ['refs/heads/main', ['main']],
  ['origin/main', ['origin/main', 'main']],
  ['release/.*', ['release/*']],
  ['v1.*', ['v1.*']],
])('the branches %s are %j', (branches, read) => {
  expect(parse({ ...block, when: { branches } }).file.hooks[0].when.branches).toEqual(read);
});

test.each([
  ['SessionStart', 'Startup, resume', 'startup'],
  ['TerminalCommandEnd', 'npm test *', 'npm test --ci'],
  ['FileSave', '\\.py$', 'src/a.py'],
  ['FileSave', '^src/', 'src/a.py'],
])('on %s, the matcher %s takes %s', (trigger, matcher, subject) => {
  const { file } = parse({ trigger, matcher, command: 'true' });
  expect(subject).toMatch(new RegExp(`^(?:${file.hooks[0].matcher})$`));
});
