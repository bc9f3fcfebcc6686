// @module-tag posix
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startInProcess } from '../support/in-process';
import { bash, gate, toolCall } from '../support/scratch';

const trigger = 'PermissionRequest';
const lines = (text) => text.trim().split(/\n\s*/);

/** Those of the calls that a rule with these filters grants. */
async function granted(filters, calls) {
  const { emit, work } = await startInProcess([
    gate('grant', { trigger, decision: 'allow', ...filters }),
  ]);
  for (const name of ['src/a.ts', 'docs/a.md', 'odd/-delete']) work.write(name);
  symlinkSync(work.at('..'), work.at('up'));
  symlinkSync(work.at('../elsewhere.md'), work.at('docs/link.md'));
  work.write('../elsewhere.md');
  const passed = [];
  for (const call of calls) {
    const event = typeof call === 'string' ? bash(call) : call;
    const { decision } = await emit({ ...event, hook_event_name: trigger });
    if (decision === 'allow') passed.push(call);
  }
  return passed;
}

const commands = [
  ...'find ls cat tail head grep rg sort uniq sed awk echo printf mkdir rm cp timeout'.split(' '),
  ...['git diff', 'git log', 'git status', 'git branch', 'git commit', 'git push', 'export'],
  ...['npm test', 'npm run build', 'npm run lint:*', 'npm install', 'make test', 'go test'],
  ...['npx tsc', 'python -m pytest', 'node', './check.sh *', 'cat /etc/hostname', 'xargs'],
];

test('everyday calls are granted', async () => {
  const calls = lines(String.raw`
    git diff --stat HEAD~1 -- src
    git --no-pager diff -U5 main...HEAD
    git -C src status -sb
    git log --oneline -5 --format='%h %s' --since '2 days ago'
    git branch -avv
    git commit -am "Fix /api and ~/notes"
    git push origin feature/a
    ls -la
    ls src/*.ts 2>/dev/null || echo none
    find . -name '*.ts'
    find src -type f \( -name '*.ts' -o -mtime -1 \) ! -path '*/gen/*'
    npm test -- foo
    npm test -- --watch=false -t 'adds up' src/a.ts 2>&1 | tail -n 20
    cd src && npm test && cd ..
    npm run build --silent
    npm run lint:css -- src
    mkdir -p src/{a,b}
    git diff stash@{0} HEAD^
    grep -rn '/api/.*' src --include='*.ts' | sort -u | uniq -c | head -3
    rg -e --force src
    sed -n '10,20p' src/a.ts
    awk -F: '{print $1}' < src/a.ts
    mkdir -p out/a && rm -rf out
    timeout 60 npm test
    go test -run Sum ./...
    npx tsc --noEmit
    python -m pytest -xq tests/a.py -k sum
    ./check.sh unit fast
    cat /etc/hostname`);
  expect(await granted({ commands }, calls)).toEqual(calls);
});

test.each(
  Object.entries({
    writes: String.raw`
      find . -delete
      find . -empty -delete
      find . -fprint src/a.ts
      find -- . -delete
      git diff --output ~/.bashrc
      git diff --output=a
      git log --outp=a
      git branch -D main
      git branch new
      git commit --amend
      git push origin +main
      git push origin :main
      sort -uo a b
      uniq a b
      uniq src/*
      sed -i s/a/b/ a
      sed -n 'w b' a
      sed s/a/b/wc a
      awk '{print > "b"}' a
      npm test -- -u
      npm run build -- --outDir src
      npm run build -- clean
      ls > a
      mkdir a; ls > a
      ls >& a
      rm -rf .
      rm -rf .git
      cp a .git/hooks/pre-commit`,
    'runs something else': String.raw`
      npm test --script-shell=./x.sh
      npm test --script-shell ./x.sh
      npm test --node-options=--require=./x.js
      npm test -- --config x.js
      npm install left-pad
      make test install
      make test SHELL=./x.sh
      go test -exec ./x.sh
      git -c core.pager=x log
      git --exec-path=x diff
      git diff --ext-diff
      git push --receive-pack=x origin
      find . -exec ls {} +
      rg --pre ./x.sh a
      sort --compress-program=./x.sh a
      sed 1e a
      sed 1e -- -e
      awk 'BEGIN{system("x")}'
      node x.js
      node -e 1
      echo 1 | node
      npx --package other tsc
      npx tsc@other
      python -m pytest -p plugin
      timeout 5 ./x.sh
      ./check.sh --fix
      ./ls
      ls | xargs cat
      cd odd && find . *`,
    'changes what a command means': String.raw`
      PATH=./x; ls
      PATH=./x ls
      export PATH=./x; ls
      printf -v PATH ./x; ls
      for PATH in ./x; do ls; done
      ls() { cat a; }; ls
      ((PATH=1)); ls
      ls {PATH}>/dev/null; ls
      ls $(echo src)
      ls $X
      cat <(ls)`,
    'leaves the project': String.raw`
      find ~ -delete
      find ~ -name a
      find -L . -name a
      ls ..
      ls $HOME
      ls {src,..}
      ls .*
      ls ~-
      cat /etc/passwd
      cat /etc/hostname /etc/passwd
      cat < /etc/passwd
      npm test -- -t /etc/passwd < /etc/passwd
      cat {a,docs/*.md}
      cat docs/link.md
      cat docs/*.md
      cat up/../a
      grep /etc/passwd -e root
      grep -R a .
      grep -f /etc/passwd a
      cd up && ls
      ls; cd ..
      ls; cd
      git -C .. status
      git diff /etc/passwd a
      git push ../other main
      npm test --prefix ..
      npm test -- ../other
      mkdir ../a
      cp a ~/.bashrc
      cp link.md docs
      ./check.sh ../other`,
  }),
)('what %s is left to the agent', async (_kind, text) => {
  expect(await granted({ commands }, lines(text))).toEqual([]);
});

test.each([
  [{ commands: 'git' }, ['git status', 'git log -3'], ['git push', 'git clean -fd', 'git stash']],
  [{ commands: '* --version' }, ['node --version'], ['./x.sh --version']],
  [{ commands: 'gh pr view' }, ['gh pr view 12 --json title'], ['gh pr view 12 -R a/b']],
  [{ commands: 'npm run *' }, ['npm run a'], ['npm run a --prefix=..', 'npm publish']],
  [{ commands: 'eslint --fix' }, ['eslint src --fix'], ['eslint --fix ..', 'eslint --fix -c x']],
  [{ commands: 'prettier --write .' }, ['prettier --write .'], ['prettier --write . ..']],
  [{ commands: ['sh -c *', 'ls'] }, ['ls'], ['sh -c "PATH=./x; ls"']],
  [
    { commands: 'rm -rf dist' },
    ['rm -fr ./dist/'],
    ['rm -rf dist ~', 'rm -rf dist src', 'rm -rf src'],
  ],
  [{ commands: 'git -C /srv/a log' }, ['git -C /srv/a log'], ['git -C /srv/a -C .. log']],
  [{ commands: 'cat', reads: '/srv/notes/**' }, ['cat /srv/notes/a'], ['cat /srv/a']],
  [{ commands: 'ls', writes: '*.log' }, ['ls > a.log'], ['ls > /srv/a.log', 'ls > up/a.log']],
])('%j grants %j, and not %j', async (filters, yes, no) => {
  expect(await granted(filters, [...yes, ...no])).toEqual(yes);
});

test.each(['writes', 'files'])('a glob in %s grants only what it spells out', async (key) => {
  const write = (file_path) => toolCall('Write', { file_path, content: '' });
  const yes = ['docs/a.md', '/srv/notes/a.txt'].map(write);
  const no = ['/srv/a.md', 'docs/link.md', 'src/a.ts'].map(write);
  expect(await granted({ [key]: ['*.md', '/srv/notes/**'] }, [...yes, ...no])).toEqual(yes);
});

test('a grant that names a branch covers no other', async () => {
  const own = ['git push origin topic/a', 'git push origin topic/a topic/b'];
  const others = ['git push origin topic/a main', 'git push origin topic/a:main', 'git push'];
  expect(await granted({ commands: 'git push origin topic/*' }, [...own, ...others])).toEqual(own);
});
