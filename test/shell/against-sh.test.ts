// @module-tag posix
// Random lines run in the real `sh`, where the only programs of ours are stand-ins that record each call.
import { spawnSync } from 'node:child_process';
import { chmodSync, realpathSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeReading, readCall } from '../../src/shell/read-call';
import { scratch } from '../support/scratch';

const STAND_INS = ['alpha', 'beta', 'gamma'];
const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const text = fc.string({ unit: fc.constantFrom(...`ab -;|&$#"'\\(){}<>\`é`), maxLength: 6 });
const word = fc.oneof(
  fc.constantFrom(
    'a',
    '-f',
    '--x=1',
    '$V',
    '"$V"',
    '${V}z',
    '"${V:-d}"',
    '""',
    '"$(echo a  b)"',
    '`echo c d`',
  ),
  text.map(quote),
  text.map((one) => `"${one.replace(/["$\\`]/g, '\\$&')}"`),
  text.map((one) => `w${one.replace(/[^ab]/g, '\\$&')}`),
  fc.constantFrom('"beta x; gamma"', `'$(beta x)'`),
);
const simple = fc
  .tuple(
    fc.constantFrom(
      '',
      '',
      'X=1 ',
      'env Y=2 ',
      'nice -n 1 ',
      'command ',
      'timeout 20 env ',
      'echo a b | xargs ',
    ),
    fc.constantFrom(...STAND_INS, '"al"pha', '\\beta'),
    fc.array(word, { maxLength: 3 }),
    fc.constantFrom('', '', ' >out', ' 2>&1', ' </dev/null'),
  )
  .map(([before, name, words, after]) => `${before}${[name, ...words].join(' ')}${after}`);
/** Each stand-in succeeds and no branch is left out, so that all which is found must have run. */
const { line } = fc.letrec((tie) => {
  const inner = tie('line');
  const two = (join) => fc.tuple(inner, inner).map(([a, b]) => join(a, b));
  const scoped = (one) => `V='p q'; ${one}`;
  return {
    line: fc.oneof(
      { maxDepth: 3, depthSize: 'large' },
      simple,
      two((a, b) => `${a}; ${b}`),
      two((a, b) => `${a} &&\n${b}`),
      two((a, b) => `{ ${a}; } | { ${b}; }`),
      two((a, b) => `if ${a}; then ${b}; fi`),
      inner.map((one) => `( cd sub && ${one} )`),
      inner.map((one) => `( V=r; ${one} )`),
      inner.map((one) => `( for V in s 't u'; do ${one}; done )`),
      inner.map((one) => `: "$( ${one} )"`),
      inner.map((one) => `sh -c ${quote(scoped(one))}`),
      inner.map((one) => `eval ${quote(one)}`),
      inner.map((one) => `${one}; : ${quote(one)}`),
      inner.map((one) => `{ ${one}; cat >/dev/null <<'END'\ngamma never\nEND\n}`),
    ),
  };
});

test('the commands that are found are those that sh runs', () => {
  const { work, root } = scratch();
  work.write('sub/sub/sub/sub/.keep');
  const record = `printf '%s\\n' "$(printf '%s\\t' "\${0##*/}" "$(pwd -P)" "$@")" >> ${quote(root.at('calls'))}`;
  for (const name of STAND_INS)
    chmodSync(root.write(`bin/${name}`, `#!/bin/sh\n${record}\n`), 0o755);
  const cwd = realpathSync(work.path);
  const env = { PATH: `${root.at('bin')}:/usr/bin:/bin` };
  fc.assert(
    fc.property(line, (body) => {
      const command = `V='p q'; ${body}`;
      root.write('calls', '');
      expect(spawnSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' }).stderr).toBe('');
      const { commands, unreadable } = describeReading(
        readCall({ tool_name: 'Bash', tool_input: { command }, cwd }),
      );
      const found = commands
        .filter(({ program }) => STAND_INS.includes(program))
        .map(({ program, cwd, args }) => `${[program, cwd, ...args].join('\t')}\t`);
      const ran = root.read('calls').split('\n').filter(Boolean);
      expect([unreadable, found.sort()]).toEqual([undefined, ran.sort()]);
    }),
    { seed: 14, numRuns: 150 },
  );
});
