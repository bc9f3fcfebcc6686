import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { normalize } from '../../src/config/normalize';
import { scriptsOf } from '../../src/config/hook-code';
import { covers } from '../../src/host/holding/protections';

const base = resolve('/project');
const source = { path: resolve(base, 'hooks.json'), base, scope: 'workspace', format: 'kiro' };
const hook = (keys) =>
  normalize({ hooks: [{ id: 'it', trigger: 'PreToolUse', ...keys }] }, source).hooks[0];
const RULE = { decision: 'ask', writes: ['db/**'], reason: 'No.' };
const GUARD = { guard: 'secret-files', except: ['.env.test'] };

test.each([
  [RULE, { reason: 'Never.' }, true],
  [RULE, { decision: 'block' }, true],
  [RULE, { writes: ['lib/**', 'db/**'] }, true],
  [GUARD, { except: [] }, true],
  [RULE, { decision: 'allow' }, false],
  [RULE, { writes: ['db/**', '!db/seed.sql'] }, false],
  [RULE, { writes: ['db/*.sql'] }, false],
  [RULE, { matcher: 'Write' }, false],
  [RULE, { when: { branches: 'main' } }, false],
  [GUARD, { except: ['.env.test', '.env'] }, false],
  [GUARD, { decision: 'ask' }, false],
  [GUARD, { onError: 'warn' }, false],
])('whether %j with %j stops all that it did: %s', (earlier, change, does) => {
  expect(covers(hook({ ...earlier, ...change }), hook(earlier))).toBe(does);
});

test.each([
  ['./check.sh src/a.js', ['check.sh']],
  ['A=1 node --no-warnings "my tools/a.mjs" b.js | python3 c.py', ['my tools/a.mjs', 'c.py']],
  ['cd tools && sh -c "./a.sh"', ['tools/a.sh']],
  [['bash', '${workspaceFolder}/a.sh'], ['a.sh']],
  ['eslint src/a.js; node_modules/.bin/tsc; /bin/true; ~/a.sh; sh ${file}', []],
  ['prettier --write \\\n  src/a.js $(./list.sh) src/b.js `ls` src/c.js', ['list.sh']],
  ['all=(src/a.js src/b.js); ruby -wc lib/a.rb; (./a.sh) && ./b.sh', ['a.sh', 'b.sh']],
  ["xargs lint <<'END' | ./a.sh\nsrc/a.js\nEND\n./b.sh", ['a.sh', 'b.sh']],
  ['case $1 in\n src/a.js) ./a.sh;;\n src/b.js | src/c.js) ./b.sh;;\nesac', ['a.sh', 'b.sh']],
  ['check() { ./a.sh; }; out=$(./b.sh) ./c.sh', ['a.sh', 'c.sh', 'b.sh']],
])('the scripts of %j', (command, names) => {
  expect(scriptsOf(hook({ command }))).toEqual(names.map((name) => resolve(base, name)));
});
