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
  ['bash -euo pipefail a.sh src/a.js; bash -l +O extglob b.sh', ['a.sh', 'b.sh']],
  ["bash -o pipefail -ec './a.sh src/a.js'; env A=1 sh -lc 'node b.js'", ['a.sh', 'b.js']],
  ['node -r ./a.cjs --env-file .env b.js src/a.js', ['a.cjs', 'b.js']],
  ['tsx --tsconfig tools/tsconfig.json a.ts; deno run -c deno.json b.ts', ['a.ts', 'b.ts']],
  ['python3 -W ignore -I a.py src/a.py; py b.py; uv run --with x c.py', ['a.py', 'b.py', 'c.py']],
  ['ruby -I lib a.rb; php -d a=1 b.php; php -l src/a.php', ['a.rb', 'b.php']],
  ['powershell.exe -ExecutionPolicy Bypass -File a.ps1; pwsh -c "./b.ps1 x"', ['a.ps1', 'b.ps1']],
  ['pnpm exec tsx a.ts; yarn node b.js; npm exec -- ./c.sh', ['a.ts', 'b.js', 'c.sh']],
  ['uv run --extra dev a.py src/a.py; uv run -w x b.py', ['dev', 'a.py', 'b.py']],
  ['node --env-file-if-exists .env --title x tools/a src/a.js', ['x', 'tools/a']],
  ['dotenv -e ./.env.local -e config/ci.env -- node a.js', ['a.js']],
  [
    '. ./.env; bash --rcfile a.env b.sh; node --import ./c.env.js',
    ['.env', 'a.env', 'b.sh', 'c.env.js'],
  ],
  ['bash --rcfile a.rc b.sh; deno run --cert ca.pem c.ts', ['a.rc', 'b.sh', 'ca.pem', 'c.ts']],
  ['timeout -s KILL 5 ./a.sh; env -u A node b.js; xargs -I % ./c.sh %', ['a.sh', 'b.js', 'c.sh']],
  ['npx -p zx node a.js; npx tsx@4 b.ts; conda run -n x python c.py', ['a.js', 'b.ts', 'c.py']],
  ['bundle exec ruby -E utf-8 a.rb; dotenv -e x -- node b.js', ['a.rb', 'b.js']],
  ['pwsh -WindowStyle Hidden -File a.ps1 src/a.js; pwsh -NoProfile b.ps1', ['a.ps1', 'b.ps1']],
  ['node --trace-warnings a.js src/a.js; node --inspect bin/b src/a.js', ['a.js', 'bin/b']],
  ['uv run --quiet black src/a.py; bash -e lint src/a.js', ['black', 'lint']],
  ['npx -y eslint src/a.js; npx --no-install eslint src/a.js; xargs -0 -n1 eslint src/a.js', []],
  ['npm run --prefix a/b test; yarn --cwd a/b test; node --test a/b.js; node -e 1 a/b.js', []],
])('the scripts of %j', (command, names) => {
  expect(scriptsOf(hook({ command }))).toEqual(names.map((name) => resolve(base, name)));
});
