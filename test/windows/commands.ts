import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOSTILE, place, toolCall } from './place';

const on = (trigger, actions) =>
  Object.entries(actions).map(([id, keys]) => ({
    id,
    trigger,
    ...(keys.command ? keys : { command: keys }),
  }));
const outputs = (records) =>
  Object.fromEntries(
    Object.values(records).map(({ hook, output, reason }) => [
      hook,
      (output + (reason ?? '')).trim(),
    ]),
  );

test('a value stays one argument, in a string and an array, and through a .cmd shim', () => {
  const { shim, write, emit } = place(
    on('FileSave', {
      string: 'tool ${relativeFile} "--to=${fileBasename}"',
      array: ['tool', '${relativeFile}', '--to=${fileBasename}'],
      elsewhere: './scripts/other ${relativeFile} --to=${fileBasename}',
      program: "node scripts/other-main.js ${relativeFile} '--to=${fileBasename}'",
    }),
  );
  shim('node_modules/.bin/tool');
  shim('scripts/other');
  const expected = JSON.stringify([HOSTILE, `--to=${HOSTILE}`]);
  assert.deepEqual(outputs(emit('FileSave', '--file', write(HOSTILE))), {
    string: expected,
    array: expected,
    elsewhere: expected,
    program: expected,
  });
});

// Wine's cmd.exe fills in a %NAME% within a variable's value, which that of Windows does not.
test('any other batch file gets its arguments whole too, and is refused a line break', () => {
  const words = ['say "a & b"', 'C:\\a b\\', '', '(x)|<y>', 'a b&c ^!.ts'];
  const { shim, emit, write } = place(
    on('Manual', { odd: ['own', ...words], broken: ['own', 'a\nb'] }),
  );
  shim('tool');
  write('own.cmd', '@set MINE=1\r\n@node tool-main.js %*\r\n');
  const { odd, broken } = emit('Manual');
  assert.deepEqual([JSON.parse(odd.output), broken.code], [words, 'VALUE_NOT_LITERAL']);
});

test('POSIX syntax means what it does elsewhere', () => {
  const { emit, write } = place(
    on('Manual', {
      list: {
        command: `echo 'a  b'; false || echo "$NAME" >out; cat <out 2>/dev/null`,
        env: { NAME: 'c' },
      },
      pipe: 'A=1 node -p process.env.A | { read a; [ "$a" = 1 ] && echo "$(echo yes)"; }',
      files: 'for f in *.txt; do echo "${f%.txt}" >>names; done; grep b names',
      script: './check.sh one',
    }),
  );
  write('b.txt');
  write('check.sh', '#!/bin/sh\r\nif [ "$1" = one ]; then\r\n  echo ran\r\nfi\r\n');
  assert.deepEqual(outputs(emit('Manual')), {
    list: 'a  b\nc',
    pipe: 'yes',
    files: 'b',
    script: 'ran',
  });
});

test('a gate blocks with exit 2, and its stderr is the reason', () => {
  const { emit } = place([
    {
      id: 'env',
      trigger: 'PreToolUse',
      files: '.env',
      command: 'echo It holds secrets >&2; exit 2',
    },
  ]);
  const { env } = emit('PreToolUse', ...toolCall('Read', { file_path: '.env' }));
  assert.deepEqual([env.decision, env.reason], ['block', 'It holds secrets']);
});

test('a line goes to cmd.exe only when the hook says so, and explain names each shell', () => {
  const { emit, json, write } = place(
    on('Manual', {
      variable: { command: 'echo %OS%', shell: 'cmd' },
      builtIn: { command: 'false', windows: { command: 'type notes\\a.txt' } },
      nearby: 'hello',
      own: { command: 'false', windows: { command: 'echo a;b' } },
      named: { command: "echo 'a'", shell: 'cmd' },
      percent: "echo https://x.test/caf%C3%A9 'a b' | grep 'a b'",
      broken: "echo it's done",
    }),
  );
  write('notes/a.txt', 'text');
  write('hello.bat', '@echo hi');
  const { broken, ...others } = outputs(emit('Manual'));
  assert.match(broken, /Syntax error.*"shell": "cmd"/);
  assert.deepEqual(others, {
    variable: 'Windows_NT',
    builtIn: 'text',
    nearby: 'hi',
    own: 'a;b',
    named: "'a'",
    percent: 'https://x.test/caf%C3%A9 a b',
  });
  assert.deepEqual(
    json('explain', 'Manual').flatMap(({ shells }) => shells),
    ['cmd', 'cmd', 'sh', 'cmd', 'cmd', 'sh', 'sh'],
  );
});

test('what the shell lacks fails, whatever stands around it', () => {
  const { emit } = place(
    on('Manual', { lacking: '! [[ a ]] || true', bash: { command: 'true', shell: 'bash' } }),
  );
  const { lacking, bash } = outputs(emit('Manual'));
  assert.match(lacking, /"shell": "bash".*code 125/s);
  assert.match(bash, /Install git/);
});

test('a path is matched with either separator, and PATH takes colons', () => {
  const { emit, write, shim } = place(
    on('FileSave', {
      pattern: 'f=${file}; case $f in */db/*) echo "${f##*/}";; esac',
      equal: '[ ${file} = ${workspaceFolder}/db/a.sql ] && echo same 2>nul',
      path: 'PATH=./tools:$PATH:more mine a',
    }),
  );
  shim('tools/mine');
  assert.deepEqual(outputs(emit('FileSave', '--file', write('db/a.sql'))), {
    pattern: 'a.sql',
    equal: 'same',
    path: '["a"]',
  });
});
