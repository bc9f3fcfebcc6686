// @module-tag posix
// The lines here are data for the guards. None is run.
import { linkSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { splitPatch } from '../../src/connect/dialects/patch';
import { scratch } from '../support/scratch';
import { checkLines, judgeIn } from './judging';

const GUARD = 'destructive-commands';

function commitAll(folder, files) {
  for (const file of files.split(' ')) folder.write(file, `text of ${file}`);
  folder.git('add', '--all');
  folder.git('commit', '--quiet', '--message', 'Start');
}

function cleanProject() {
  const { work, state, root } = scratch();
  work.init().write('.gitignore', 'made\n.env\ntrees\n');
  commitAll(work, 'lib/clean.ts lib/edited.ts lib/staged.ts old/a.ts new/edited.ts .env.example');
  work.write('made/x', 'built');
  return { work, root, ...judgeIn(work, state) };
}

function busyProject() {
  const project = cleanProject();
  const { work } = project;
  for (const file of ['lib/edited.ts', 'lib/staged.ts', 'drafts/a.md']) work.write(file, 'work');
  work.git('add', 'lib/staged.ts');
  work.write('same.txt', 'work');
  symlinkSync('lib', work.at('link'));
  symlinkSync('lib/edited.ts', work.at('alias'));
  return project;
}

describe('with nothing uncommitted', () => {
  checkLines(cleanProject, GUARD, {
    pass: `git reset --hard
      git checkout -- . && git clean -fdx
      git restore "$FILE"
      git switch -f main
      git stash drop
      rm -rf old lib/*.ts nowhere
      : > lib/clean.ts`,
    block: `git stash pop && git reset --hard
      git reset HEAD~1 && git checkout .
      git stash && git stash drop
      ssh host 'cd /tmp && git reset --hard'
      git --work-tree=/srv reset --hard
      export GIT_DIR=/srv/.git; git checkout .
      cd "$DIR" && git clean -f
      rm -rf .git
      rm -rf *`,
    ask: 'git stash pop && rm lib/clean.ts',
  });
});

describe('git, with uncommitted work', () => {
  checkLines(busyProject, GUARD, {
    pass: `git restore lib/clean.ts old
      git checkout HEAD -- lib/clean.ts
      cd old && git checkout .
      git restore lib/staged.ts
      git clean -fd old
      git clean -fdX
      git clean -fd -e drafts -e same.txt -e link -e alias
      git stash && git reset --hard
      cp lib/edited.ts /tmp/kept.ts && git checkout lib/edited.ts`,
    block: `git restore lib/edited.ts
      git checkout lib
      git checkout 'lib/*.ts'
      git -C link restore edited.ts
      git checkout HEAD lib/staged.ts
      git restore --staged lib/staged.ts && git restore lib/staged.ts
      cd old && git reset --hard
      git stash push old && git reset --hard
      git stash && git stash pop && git reset --hard
      git clean -fd drafts
      git clean -f
      mv lib/edited.ts old/a.ts && git restore old`,
  });

  test('an untracked file is lost to a commit that has the same name', async () => {
    const { work, decide } = cleanProject();
    work.git('branch', 'before');
    work.git('rm', '--quiet', 'old/a.ts');
    work.git('commit', '--quiet', '--message', 'Remove');
    expect(await decide(GUARD, 'git checkout before -- old')).toBe('pass');
    work.write('old/a.ts', 'work');
    expect(await decide(GUARD, 'git checkout before -- old')).toBe('block');
  });

  test('a file that git was told not to watch counts as changed', async () => {
    const { work, decide } = cleanProject();
    work.git('update-index', '--assume-unchanged', 'old/a.ts');
    work.write('old/a.ts', 'work');
    expect(await decide(GUARD, 'rm old/a.ts')).toBe('block');
  });

  test('a stash and a worktree are kept while they hold work', async () => {
    const { work, decide } = busyProject();
    work.git('stash', '--quiet');
    work.git('worktree', 'add', '--quiet', 'trees/a');
    expect(await decide(GUARD, 'git stash clear')).toBe('block');
    expect(await decide(GUARD, 'git worktree remove --force trees/a')).toBe('pass');
    work.write('trees/a/new.ts', 'work');
    expect(await decide(GUARD, 'git worktree remove --force trees/a')).toBe('block');
  });
});

describe('patterns', () => {
  checkLines(busyProject, GUARD, {
    block: `find . -iname 'EDITED.*' -delete
      find . -name HEAD -delete
      rimraf 'lib/@(edited|clean).ts'
      rm -rf ^old
      rimraf '{lib,old}/*.ts'`,
    pass: `find . -iname 'CLEAN.*' -delete
      rimraf 'old/!(keep)'`,
    ask: 'rm -rf !(old)',
  });
});

describe('copies and moves', () => {
  checkLines(busyProject, GUARD, {
    block: `mv lib/clean.ts lib/edited.ts
      cp /tmp/other.ts lib/edited.ts
      cp new/edited.ts lib
      cp new/*.ts lib/
      cp -r new/. lib
      cp -rT new lib
      rsync -a new/ lib/
      ditto new lib
      install old/a.ts lib/staged.ts
      ln -sf clean.ts lib/edited.ts
      git mv -f lib/clean.ts lib/edited.ts
      cp old/a.ts alias
      cp old/a.ts b && mv b lib/edited.ts
      mv lib/edited.ts b.ts && rm b.ts
      mv lib/edited.ts b.ts && cp old/a.ts b.ts
      mv lib /tmp/gone && rm -rf /tmp/gone
      mkdir box && mv drafts box && rm -r box
      cp lib/edited.ts b && rm lib/edited.ts b
      ln -s lib b && rm b/edited.ts`,
    pass: `cp lib/edited.ts lib/clean.ts
      mv lib/edited.ts lib/renamed.ts
      cp -r new lib
      cp old/* lib
      cp -n old/a.ts lib/edited.ts
      mv --backup old/a.ts lib/edited.ts
      cp same.txt lib/edited.ts
      mv old/a.ts alias
      sort lib/edited.ts > b && mv b lib/edited.ts
      sed -i.bak s/a/b/ lib/edited.ts; mv lib/edited.ts.bak lib/edited.ts
      cp lib/edited.ts /tmp/kept.ts && cp old/a.ts lib/edited.ts
      rm lib/clean.ts && mv lib/edited.ts lib/clean.ts
      mv lib/edited.ts b.ts && rm -f *.out`,
  });
});

describe('a tool or a patch that moves a file', () => {
  const patch = (from, to) =>
    `*** Begin Patch\n*** Update File: ${from}\n*** Move to: ${to}\n@@\n-a\n+b\n*** End Patch`;
  const callsOf = (from, to, cwd) => [
    ['mcp__files__move_file', { source: from, destination: to }],
    ['mcp__files__copy_file', { destination_path: to, source_path: from }],
    ['rename', { oldPath: from, newPath: to }],
    `apply_patch <<'END'\n${patch(from, to)}\nEND`,
    ...splitPatch(patch(from, to), cwd)
      .slice(-1)
      .map(({ tool_name, tool_input }) => [tool_name, tool_input]),
  ];

  test.each([
    ['lib/clean.ts', 'lib/edited.ts', 'block'],
    ['old/a.ts', 'lib/staged.ts', 'block'],
    ['lib/edited.ts', 'lib/clean.ts', 'pass'],
    ['lib/edited.ts', 'lib/renamed.ts', 'pass'],
  ])('%s to %s: %s', async (from, to, decision) => {
    const { decide, work } = busyProject();
    for (const call of callsOf(from, to, work.path))
      expect([call, await decide(GUARD, call)]).toEqual([call, decision]);
  });

  checkLines(busyProject, GUARD, {
    block: `apply_patch $'*** Begin Patch\\n*** Delete File: lib/edited.ts\\n*** End Patch'`,
    pass: `apply_patch $'*** Begin Patch\\n*** Delete File: lib/clean.ts\\n*** End Patch'`,
  });
});

describe('what the same line made', () => {
  checkLines(busyProject, GUARD, {
    pass: `mkdir -p try/a && echo x > try/a/b && rm -rf try
      mkdir /opt/agent-hooks-try && rm -rf /opt/agent-hooks-try
      cd "$(mktemp -d)"; git init; git commit -n -m a; git reset --hard HEAD~1; git clean -fdx
      git init try; cd try; git branch -D a; git stash drop; git gc --prune=now
      git clone https://example.com/try.git && git -C try checkout -f v1 && rm -rf try
      cp -r . /tmp/agent-hooks-try && cd /tmp/agent-hooks-try && git checkout .
      git worktree add try && git -C try reset --hard HEAD~1 && git worktree remove -f try
      echo A=1 > .env && rm .env`,
    block: `mkdir -p drafts && rm -rf drafts
      mkdir try && cd try && git reset --hard
      git init && git clean -fd
      git clone https://example.com/try.git; cd try; git reset --hard
      git clone https://example.com/try.git && cd try && git push --force
      git init try && git -C try config --global core.hooksPath none
      git worktree add try && cd try && git commit --no-verify`,
  });
  checkLines(cleanProject, 'secret-files', {
    pass: `echo A=1 > .env && cat .env
      cp .env.example .env && sed -i s/a/b/ .env && grep A .env`,
    block: `cat .env; echo A=1 > .env
      touch .env && fetch-settings --output .env && cat .env`,
  });
  checkLines(cleanProject, 'hook-files', {
    pass: `git init try && echo x > try/.git/hooks/pre-commit
      cd "$(mktemp -d)" && git init && git config core.hooksPath a && echo x > .kiro/hooks.json`,
    block: `git init && echo x > .git/hooks/pre-commit
      git init .claude && echo x > .claude/settings.json`,
  });

  test('a secret that is there already is not the line’s own', async () => {
    const { work, decide } = cleanProject();
    work.write('.env', 'A=1');
    expect(await decide('secret-files', 'echo B=2 >> .env && cat .env')).toBe('block');
  });
});

describe('branches', () => {
  function withBranches() {
    const project = cleanProject();
    const { work } = project;
    work.git('branch', 'merged');
    const commit = (parent, message) =>
      work.git('commit-tree', '-p', parent, '-m', message, 'HEAD^{tree}');
    work.git('branch', 'alone', commit('main', 'Alone'));
    work.git('branch', 'pushed', commit('main', 'Pushed'));
    work.git('update-ref', 'refs/remotes/origin/pushed', 'pushed');
    work.git('branch', 'twin', commit('main', 'Twin'));
    work.git('branch', 'other-twin', 'twin');
    work.commit('Only on main');
    return project;
  }
  checkLines(withBranches, GUARD, {
    block: `git reset --hard HEAD~1
      git reset --keep merged
      git branch -f alone main
      git branch -M merged alone
      git branch -C alone
      git checkout -B alone
      git switch -C alone merged
      git worktree add -B alone ../tree
      git update-ref refs/heads/alone main
      git update-ref -d refs/heads/alone
      git fetch origin +main:alone
      git branch -D merged alone
      git branch -D twin other-twin
      git branch -D twin; git branch -D other-twin
      git switch alone && git reset --hard main`,
    ask: 'git branch -f "$NAME" main',
    pass: `git reset --soft HEAD~1
      git branch -D merged pushed twin
      git branch -f merged alone
      git checkout -B fresh
      git checkout -B alone alone
      git branch -M renamed
      git branch -M main
      git fetch origin main:alone
      git branch kept && git reset --hard HEAD~1
      git checkout pushed && git reset --hard HEAD~1`,
  });
});

describe('the repository that holds a file', () => {
  function nested() {
    const project = busyProject();
    const { work } = project;
    for (const name of ['inner', 'trees/a', 'vendor/a']) {
      const inner = work.child(name).init();
      commitAll(inner, 'clean.ts edited.ts');
      inner.write('edited.ts', 'work');
    }
    work.git('-c', 'advice.addEmbeddedRepo=false', 'add', 'inner');
    return project;
  }
  checkLines(nested, GUARD, {
    block: `rm inner/edited.ts
      rm trees/a/edited.ts
      rm vendor/a/edited.ts
      cp old/a.ts inner/edited.ts
      git -C inner restore .
      rm -rf inner
      rm -rf trees
      rm -rf vendor/a
      rm link/edited.ts
      rm -rf link/`,
    pass: `rm inner/clean.ts trees/a/clean.ts link/clean.ts
      git -C inner restore clean.ts
      rm link`,
  });

  test('is asked in any letter case, as it may know the file by another than the disk', async () => {
    const { work, decide } = cleanProject();
    work.git('config', 'core.ignoreCase', 'true');
    // Two names of one file stand in for a disk that ignores case.
    linkSync(work.at('old/a.ts'), work.at('old/A.ts'));
    work.write('old/A.ts', 'work');
    expect(await decide(GUARD, 'rm old/A.ts')).toBe('block');
  });
});

describe('the machine and its services', () => {
  const anywhere = () => {
    const { work, state } = scratch();
    return judgeIn(work, state);
  };
  checkLines(anywhere, GUARD, {
    block: `sudo systemctl stop nginx
      systemctl -H host disable --now ssh
      systemctl mask cron
      systemctl poweroff
      service postgresql stop
      /etc/init.d/networking stop
      update-rc.d ssh disable
      rc-update del sshd
      launchctl bootout system/com.example.a
      launchctl unload -w a.plist
      brew services stop redis
      sudo shutdown now -h
      ssh host sudo REBOOT
      init 0
      kill -9 -1
      kill -s TERM 1
      pkill sshd
      osascript -e 'tell app "System Events" to shut down'
      echo b > /proc/sysrq-trigger`,
    ask: 'systemctl --user stop app',
    pass: `systemctl status stop.service
      systemctl restart nginx
      service nginx reload
      launchctl list
      brew services start redis
      shutdown -c
      kill -1 4321
      kill -0 1
      kill -USR2 1
      kill %1
      pkill -HUP sshd
      docker stop db
      ./scripts/server stop
      grep -r reboot .`,
  });
});

describe('the temporary folder of macOS', () => {
  checkLines(cleanProject, GUARD, {
    pass: `rm -rf /private/var/folders/ab/cd12/T/build-1
      rm -rf /var/folders/ab/cd12/T/build-1 /private/var/tmp/a`,
    block: `rm -rf /private/var/folders/ab/cd12/T
      rm -rf /private/var/folders/ab`,
  });
});
