// @module-tag linux
// The shell that serves on Windows, beside the real one.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { buildCommandLine } from '../../workers/process/command-line';
import { scratch } from '../support/scratch';

function outcome(shell, script, PATH = process.env.PATH) {
  const { work } = scratch();
  for (const name of ['a.txt', 'b c.txt', '.hidden.txt', 'sub/d.txt'])
    work.write(name, `one\nTwo (${name})\n`);
  const [program, ...args] = [...shell, '-c', script, 'sh', 'x  y', '*'];
  const options = {
    cwd: work.path,
    env: { PATH, HOME: '/home/me' },
    input: 'in 1\nin 2\n',
    encoding: 'utf8',
  } as const;
  const { status, stdout, stderr } = spawnSync(program, args, options);
  return { status, stdout: stdout.replaceAll(work.path, '.'), complains: stderr !== '' };
}
const OURS = [process.execPath, resolve('dist/sh.js')];
const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n'));

test.each(
  linesOf(String.raw`
    echo a; false || echo b && echo c; exit 2; echo never
    printf '[%s]' "$1" $1 "$2" "$@" $# '$1' "\$1" \a "" $UNSET "$UNSET" a"$1"b ~ ~/x "~"
    set --; printf '[%s]' "$@" end; set -- a b c; shift; echo "$*" $0
    printf '[%s]' *.txt sub/* */d.* no*.such "*".txt [ab]* $2 */
    A=1 B=$A sh -c 'echo $A$B'; echo "[$A]"; C=2; sh -c 'echo [$C]'; export C D=3; sh -c 'echo $C$D'; unset C; echo [$C]
    f=a/b.c.d; echo @{f%.*} @{f%%.*} @{f#*/} @{f##*.} @{#f} @{x:-d e} @{f:+set} @{y:=new} $y "@{f%"*"}"
    : @{x:?is needed}; echo never
    echo out >f; echo more >>f; cat <f; echo err >&2; { echo a; echo b >&2; } >g 2>&1; cat g; echo no >/dev/null
    echo x 2>/dev/null >/dev/stderr; cat <missing; echo $?
    cat | tr a-z A-Z | sort -r; false | true; echo $?; ! true; echo $?; ! false | false; echo $?
    read a b; echo "$b-$a"; while read -r line; do echo "<$line>"; done
    x=$(echo a; echo b; exit 3); echo $? "$x" $x; echo "$(echo "$(echo deep)")"
    (cd sub; pwd; x=1; exit 4); echo $? [$x]; cd sub && cat d.txt; cd nowhere || exit 5
    if [ -f a.txt ] && [ ! -d a.txt ]; then echo 1; elif true; then echo 2; else echo 3; fi; if false; then :; fi; echo $?
    [ -z "" -a 3 -gt 2 ] && test a != b && [ -s a.txt ] && [ ! "" ] && ! [ -e no ] && [ ! a = b ] && echo all
    for i in 1 2 3 4; do [ $i = 2 ] && continue; [ $i = 4 ] && break; echo $i; done; for a; do echo "$a"; done
    i=0; until [ $i -ge 3 ]; do i=$((i + 1)); done; echo $(( (i * 2 - $i) % 2 ))
    for x in a.ts dir/b.js '*'; do case $x in *.ts|*.tsx) echo ts;; "*") echo star;; *) echo other;; esac; done
    say() { echo "$1"; return 3; echo never; }; say hi; echo $? "$1"
    set -eu; false || true; if false; then :; fi; ! true; false && true; echo here; false; echo never
    set -u; echo $UNSET; echo never
    cat <<END⏎a $1 $(echo b) \$c⏎END⏎cat <<'END'⏎$1⏎END
    echo 'x=5' >lib; . ./lib; eval "echo \$x"; command -v no-such || command echo none; exec echo last; echo never
    no-such-program; echo $?
    printf '%s=%3d|%-3s|\n' a 1 b c 2; echo -n a; echo {a,b} # comment
    if true; then
  `).map((script) => script.replaceAll('@{', '${')),
)('as sh: %s', (script) => {
  // Debian's sh is dash. Elsewhere it may be bash, whose statuses differ.
  expect(outcome(OURS, script)).toEqual(outcome(['/bin/dash'], script));
});

test.each(
  linesOf(String.raw`
    grep -Hn Two a.txt; grep -i 'two (' a.txt sub/d.txt; grep -E '^(one|x)$' a.txt; grep -q no a.txt; echo $?; grep -vF . a.txt; grep 'n 1\|x'
    grep a missing; echo $?; grep Two /dev/stdin <a.txt
    mkdir -p x/y && touch x/y/z && cp -r x w && mv w/y/z . && cp a.txt x && rm -r w && echo * x/*; rm no; echo $?; rm -f no
    rm -rf "$UNSET"; rm -r .; echo $? *
    tee f | cat - f; basename /a/b.c .c; dirname /a/b.c; date -u +%Y; sleep 0
  `),
)('with no programs, as sh with them: %s', (script) => {
  expect(outcome(OURS, script, '')).toEqual(outcome(['/bin/dash'], script));
});

test.each([
  'sleep 1 &',
  '[[ a ]]',
  'cat <(true)',
  'trap x EXIT',
  'grep -r a',
  'no-such | grep a',
  'echo "$(no-such)" > a.txt',
  'set A=1',
  'echo ${1/a/b}',
  'echo $((1/0))',
])('%s ends the script, whatever stands around it', (script) => {
  expect(outcome(OURS, `! { ${script}\n} || true; echo after`, '')).toEqual({
    status: 125,
    stdout: '',
    complains: true,
  });
});

test.each([
  "curl https://x.test/caf%C3%A9 | grep -q 'a b'",
  "echo it's done",
  'echo %USERNAME%',
  'build.bat',
])('on Windows, %s goes to cmd.exe only if it names that shell', async (script) => {
  const lineFor = (shell) => buildCommandLine(script, undefined, shell, 'win32');
  expect(await lineFor(undefined)).toEqual({ shell: 'sh', script, values: [] });
  expect(await lineFor('cmd')).toEqual({ shell: 'cmd', script, values: [] });
});

test.each(
  linesOf(String.raw`
    echo it's done
    echo "$(if)"
    if exist dist rmdir /s /q dist
    echo a & echo b
    scripts\build.exe --all
    dir
    false || exit /b 2
  `),
)('%s fails, and the message says how to ask for cmd.exe', (script) => {
  const [node, shell] = OURS;
  const options = { cwd: scratch().work.path, env: { PATH: '' }, encoding: 'utf8' } as const;
  const { status, stderr } = spawnSync(node, [shell, '-c', script], options);
  expect(status).toBeGreaterThan(0);
  expect(stderr).toContain('"shell": "cmd"');
});
