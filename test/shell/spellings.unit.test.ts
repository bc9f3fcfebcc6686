// @module-tag posix
// The lines here are only read. None is run.
import { expect, test } from 'vitest';
import { describeReading, readCall } from '../../src/shell/read-call';

const read = (command) => readCall({ tool_name: 'Bash', tool_input: { command }, cwd: '/p' });

test.each([
  'git diff --output out',
  'git log -3 --stat --output=out',
  'git show HEAD --output out',
  'git stash show -p --output out',
  'git archive -o out HEAD',
  'find . -name a -fprint out',
  'find . -fprintf out %p',
  'sort -uo out in',
  'uniq -f 1 in out',
  'xxd -r -p in out',
  'tree -L 2 -o out',
  'base64 -i in -o out',
  'iconv -f latin1 -t utf8 -o out in',
  'less -o out',
  "sed -n 'w out' in",
  "sed -e 's/a/b/gw out' in",
  "sed -n '/a/w /p/out' in",
  "sed -I '' s/a/b/ out",
  `awk '{ print $1 > "out" }' in`,
  'command time -o out ls -o',
  'curl -sD out https://example.com',
  'openssl rand -out out 8',
  'echo a >! out',
  'echo a >>!out',
])('%s writes the file', (line) => {
  expect(describeReading(read(line)).writes).toEqual(['/p/out']);
});

test.each([
  'git diff --output-indicator-new=x',
  'uniq -c in',
  'xxd -l 16 in',
  "sed 's/a/w b/' in",
  "sed 's/new file/w x/g' in",
  `awk '$1 > "a" { print }' in`,
  `awk '{ print > "/dev/stderr" }' in`,
  'curl -D - https://example.com',
  'xcrun -f rm',
])('%s writes nothing', (line) => {
  expect(read(line).writes).toEqual([]);
});

test.each([
  'RM a',
  '/BIN/Rm a',
  'grm a',
  '=rm a',
  'SUDO rm a',
  'arch -arm64 rm a',
  'arch -arch x86_64 -e A=1 /bin/zsh -c "rm a"',
  'xcrun --sdk macosx rm a',
  'caffeinate -t 60 rm a',
  'sandbox-exec -f rules rm a',
  'script -q /dev/null rm a',
  'script -qec "rm a" /dev/null',
  'script log -c "rm a"',
  'script -q /dev/null sh -c "rm a"',
  `osascript -e 'do shell script "rm a"'`,
  'noglob rm a',
  'repeat 2 rm a',
  'gtimeout 5 rm a',
  'npx shx rm a',
  'concurrently -n x,y ls "rm a"',
  'mise exec node@22 -- rm a',
  'nix develop -c rm a',
  'nix-shell --run "rm a"',
  'direnv exec . rm a',
  'op run --env-file=x -- rm a',
  'rbenv exec bundle exec rm a',
  `awk 'BEGIN { system("rm a") }'`,
])('%s removes the file', (line) => {
  expect(read(line).writes).toMatchObject([{ path: '/p/a', how: 'remove' }]);
});

test('a program that is not known keeps its capitals', () => {
  expect(read('Rscript a.R').commands[0].program).toBe('Rscript');
});

test('what runs on another machine is marked, whichever folder it enters', () => {
  const { commands } = read('ssh host "cd /srv && ls"; ls');
  expect(commands.map(({ isElsewhere }) => isElsewhere)).toEqual([
    undefined,
    true,
    true,
    undefined,
  ]);
});
