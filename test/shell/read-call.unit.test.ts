// @module-tag posix
import { homedir } from 'node:os';
import { describe, expect, test } from 'vitest';
import { describeReading, readCall } from '../../src/shell/read-call';

const read = (command, tool_name = 'Bash') =>
  describeReading(readCall({ tool_name, tool_input: { command }, cwd: '/p' }));
const lines = (command) =>
  read(command).commands.map((one) => [one.program, ...one.args].join(' '));

describe('the commands of a line', () => {
  test.each([
    'a && go now || b',
    'a | go now',
    '(a; { go now; }) &',
    'echo "$(go now)"',
    'echo `go now`',
    'diff <(go now) b',
    'echo ${X:-$(go now)}',
    'echo $(( $(go now) + 1 ))',
    'cat <<E\n$(go now)\nE',
    'X=$(go now)',
    'A=1 /usr/bin/go now 2>&1 >out',
    `"g"o n'o'\\w`,
    'sudo -u root env -i A=1 nice -n 5 timeout -s KILL 3 go now',
    'env -S "go now"',
    'command go now',
    'bash -euo pipefail -c "go now"',
    `sh -c 'go "$1"' _ now`,
    'eval "go now"',
    'echo now | xargs -n 1 go',
    'echo now | xargs -I % go %',
    'echo "go now" | sh',
    'sh <<E\ngo now\nE',
    'cat > s.sh <<E\ngo now\nE\nbash s.sh',
    'find . -exec go now \\;',
    'C="go now"; $C',
    'for w in a now; do go $w; done',
    'if a; then b; elif c; then go now; fi',
    'case $x in a) go now;; esac',
    'while a; do go now; done',
    'f() { go now; }',
    'trap "go now" EXIT',
    '{go,now}',
    'npx -y go@latest now',
    'uv run --with x go now',
    'ssh -p 22 host "go now"',
    'docker compose -f c.yml exec -T -u 0 app go now',
    'kubectl exec -n a pod -- go now',
    `python3 -c "import os; os.system('go now')"`,
    'git -c alias.x="!go now" x',
  ])('%j runs it', (line) => {
    expect([lines(line).includes('go now'), read(line).unreadable]).toEqual([true, undefined]);
  });

  test.each([
    'echo go now',
    'git commit -m "go now; go now"',
    `echo '$(go now)'`,
    'grep "go now" file',
    'cat > notes <<E\ngo now\nE',
    `cat <<'E'\n$(go now)\nE`,
    'a # ; go now',
    'command -v go now',
    'bash -n -c "go now"',
  ])('%j only mentions it', (line) => {
    expect([lines(line).includes('go now'), read(line).unreadable]).toEqual([false, undefined]);
  });

  test.each([
    'echo "open',
    'if a; then',
    'echo $(if)',
    '$TOOL now',
    '$(cat name) now',
    '/bin/g? now',
    'a && C=go || C=ls; $C',
    'eval "$LINE"',
    'sh -c "$(cat x)"',
    'echo Z28K | base64 -d | sh',
    'cat script | bash',
    'pwsh -Command Remove-Item x',
    `${'('.repeat(20_000)}a${')'.repeat(20_000)}`,
    `a=x; ${'a=$a$a; '.repeat(60)}`,
    'x'.repeat(1_000_001),
  ])('%# is not understood', (line) => {
    expect(read(line).unreadable).toMatch(/\.$/);
  });

  test.each([
    ['written out', '"$('.repeat(200_000)],
    ['put together for eval', `a='${'"$('.repeat(1000)}'; eval "$a$a$a$a$a$a$a$a"`],
  ])('nesting that would hold the parser for minutes is given up on: %s', (_how, line) => {
    expect(read(line).unreadable).toBeDefined();
    expect(read('echo "$(date)"').unreadable).toBeUndefined();
  });

  test('a long line with many substitutions side by side is read', () => {
    const { commands, unreadable } = read('echo "$(date)"\n'.repeat(200));
    expect([commands.length, unreadable]).toEqual([400, undefined]);
  });

  test('PowerShell is understood only while it is plain', () => {
    expect(read('git status; npm test', 'PowerShell').unreadable).toBeUndefined();
    for (const line of ['Remove-Item src', 'del src', 'git $x', 'type a\\b'])
      expect(read(line, 'PowerShell').unreadable).toContain('PowerShell');
    const copilot = { tool_name: 'Bash', cwd: '/p', context: { raw: { toolName: 'powershell' } } };
    expect(readCall({ ...copilot, tool_input: { command: 'ri src' } }).unreadable).toBeDefined();
  });

  test('a computed argument is marked', () => {
    expect(read('go "a$X"').commands).toEqual([
      { program: 'go', args: ['a${…}'], cwd: '/p', computed: true },
    ]);
  });
});

describe('the files of a call', () => {
  test.each([
    ['cat a >b 2>/dev/null <c', ['/p/a', '/p/c'], ['/p/b']],
    ['cd d && cat ../a ~/b', ['/p/a', `${homedir()}/b`], []],
    ['(cd d); cat a', ['/p/a'], []],
    ['cd missing; rm a', [], ['/p/missing/a', '/p/a']],
    ['cd missing || exit; rm a', [], ['/p/missing/a']],
    ['mkdir d; cd d; rm a', [], ['/p/d', '/p/d/a']],
    ['grep -e x -m 1 a', ['/p/a'], []],
    ['grep a.txt b', ['/p/b'], []],
    ['sed -i.bak s/a/b/ c', ['/p/c'], ['/p/c']],
    ['cp -t d a', ['/p/a'], ['/p/d/a']],
    ['mv a b', ['/p/a'], ['/p/a', '/p/b']],
    ['echo x | sudo tee -a a', [], ['/p/a']],
    ['dd if=a of=b', ['/p/a'], ['/p/b']],
    ['tar czf out.tgz -C d a', ['/p/d/a'], ['/p/out.tgz']],
    ['curl -F f=@a -o b https://example.com', ['/p/a'], ['/p/b']],
    ['git -C d show HEAD:a', ['/p/d/a'], []],
    ['find d -name "*.x" | xargs rm', [], ['/p/d/**/*.x']],
    [`node -e "fs.writeFileSync('b', fs.readFileSync('a'))"`, ['/p/a'], ['/p/b']],
    ['ls a; test -f a; echo a', [], []],
  ])('%s', (line, reads, writes) => {
    expect(read(line)).toMatchObject({ reads, writes });
  });

  test.each([
    ['Read', { file_path: '/p/a' }, ['/p/a'], []],
    ['Edit', { file_path: 'a' }, [], ['/p/a']],
    ['NotebookEdit', { notebook_path: '/p/a' }, [], ['/p/a']],
    ['Grep', { pattern: 'x', glob: '*.ts' }, ['/p', '/p/**/*.ts'], []],
    ['Glob', { pattern: 'x', path: 'a' }, [], []],
    ['mcp__editor__read_files', { paths: ['a', 'b'] }, ['/p/a', '/p/b'], []],
    ['mcp__fs__write_file', { path: 'a' }, [], ['/p/a']],
  ])('%s', (tool_name, tool_input, reads, writes) => {
    const reading = describeReading(readCall({ tool_name, tool_input, cwd: '/p' }));
    expect(reading).toEqual({ commands: [], reads, writes });
  });
});
