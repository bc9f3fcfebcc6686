// @module-tag posix
import { symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { readProblems } from '../../workers/findings/read-problems';
import { startHost } from '../support/host';
import { manual, scratch } from '../support/scratch';

const brief = ({ file, line, column, severity, message }) =>
  `${file}|${line}|${column}|${severity}|${message}`;

// Laid out as ESLint 9, tsc 5, ruff 0.9 and 0.16, mypy 2.4 and gcc 12 print it.
const CASES = {
  ESLint: [
    `
/my shop/bad.js
  1:1  error  Parsing error: The keyword 'let' is reserved

/my shop/ignored.js
  0:0  warning  File ignored because of a matching ignore pattern.

C:\\my shop\\a b.js
   1:7   warning  'a' is assigned a value but never used  no-unused-vars
   2:1   error    First line.
Second line  @x/y/multi
  10:11  error    See b.js:1:2: there                     @x/y/see
  11:1   warning  Unused eslint-disable directive

✖ 6 problems (3 errors, 3 warnings)
  0 errors and 1 warning potentially fixable with the \`--fix\` option.`,
    "/my shop/bad.js|1|1|error|Parsing error: The keyword 'let' is reserved",
    "C:\\my shop\\a b.js|1|7|warning|'a' is assigned a value but never used [no-unused-vars]",
    'C:\\my shop\\a b.js|2|1|error|First line.',
    'C:\\my shop\\a b.js|10|11|error|See b.js:1:2: there [@x/y/see]',
    'C:\\my shop\\a b.js|11|1|warning|Unused eslint-disable directive',
  ],
  tsc: [
    `app/(shop)/a b.ts(1,7): error TS2322: Type 'A' is not assignable to type 'B'.
  Types of property 'x' are incompatible.
    Type 'string' is not assignable to type 'number'.
b.ts(3,1): error TS2304: Cannot find name 'y'.
error TS6053: File 'nope.ts' not found.`,
    "app/(shop)/a b.ts|1|7|error|TS2322: Type 'A' is not assignable to type 'B'.\n  Types of property 'x' are incompatible.\n    Type 'string' is not assignable to type 'number'.",
    "b.ts|3|1|error|TS2304: Cannot find name 'y'.",
  ],
  'tsc --pretty': [
    `a b.ts:3:7 - error TS2741: Property 'q' is missing.

3 const p: P = {}; // c.ts:1:2: error: no
        ~

  a b.ts:2:15
    2 interface P { q: string }
                    ~
    'q' is declared here.

1 b.ts:4:7 - error TS2322: Type 'string' is wrong.

4 const s: number = "x";
        ~


Found 2 errors in 2 files.

Errors  Files
     1  a b.ts:3
     1  1 b.ts:4`,
    "a b.ts|3|7|error|TS2741: Property 'q' is missing.",
    "1 b.ts|4|7|error|TS2322: Type 'string' is wrong.",
  ],
  ruff: [
    `invalid-syntax: Expected an identifier
 --> bad.py:1:5
  |
1 | def (:
  |     ^

F401 [*] \`os\` imported but unused
  --> src dir/a b.py:10:8
   |
10 | import os  # a.py:3:4: no
   |        ^^
   |
help: Remove unused import: \`os\`
   |
   - import os  # a.py:3:4: no
10 +
11 + pass  # a.py:3:4: no
   |

Found 2 errors.
[*] 1 fixable with the \`--fix\` option.`,
    'bad.py|1|5|error|invalid-syntax: Expected an identifier',
    'src dir/a b.py|10|8|warning|F401 [*] `os` imported but unused',
  ],
  'an older ruff': [
    `bad.py:1:5: SyntaxError: Expected an identifier
  |
1 | def (:
  |     ^
  |

a b.py:3:5: F841 Local variable \`y\` is assigned to but never used
  |
2 | x = data[a:1:2]
3 |     y = "a.py:3:4: no"
  |     ^ F841
  |
  = help: Remove assignment to unused variable \`y\`

Found 2 errors.`,
    'bad.py|1|5|error|SyntaxError: Expected an identifier',
    'a b.py|3|5|warning|F841 Local variable `y` is assigned to but never used',
  ],
  mypy: [
    `a b.py:4: error: Name "zed" is not defined  [name-defined]
a b.py:6: note: Revealed type is "str"
a b.py:7:1:7:9: error: Unexpected keyword argument  [call-arg]
    f(data[a:1:2], z=2)
    ^~~~~~~~~
b/c.py: error: Duplicate module named "c" (also at "c.py")
b/c.py: note: Common resolutions include:
Found 3 errors in 2 files (checked 2 source files)`,
    'a b.py|4|1|error|Name "zed" is not defined  [name-defined]',
    'a b.py|6|1|information|Revealed type is "str"',
    'a b.py|7|1|error|Unexpected keyword argument  [call-arg]',
    'b/c.py|1|1|error|Duplicate module named "c" (also at "c.py")',
  ],
  gcc: [
    `In file included from src dir/h.h:1:2,
                 from src dir/a b.c:1:2:
src dir/i.h: In function ‘g’:
src dir/i.h:1:27: warning: unused variable ‘u’ [-Wunused-variable]
    1 | int u; puts("t.c:1:2: no");
      |     ^
a.c:2:1: note: include ‘<stdio.h>’
  +++ |+#include <stdio.h>
f.c:1:10: fatal error: no.h: No such file or directory
compilation terminated.
t.cc:2:13:   required from here
t.cc:1:33: error: request for member ‘x’
collect2: error: ld returned 1 exit status`,
    'src dir/i.h|1|27|warning|unused variable ‘u’ [-Wunused-variable]',
    'a.c|2|1|information|include ‘<stdio.h>’',
    'f.c|1|10|error|no.h: No such file or directory',
    't.cc|2|13|information|required from here',
    't.cc|1|33|error|request for member ‘x’',
  ],
  'any other program': [
    `a.txt:2:TODO two
  a.txt:3:15
C:\\a.cs(4,5): Warning CS1: odd
a.txt:0:0 - error
a.txt:${'9'.repeat(400)}: errors abound
2026-01-02T10:11:12: started
  1:2  error  under no heading
    at run (/a.js:1:2)`,
    'a.txt|2|1|warning|TODO two',
    'a.txt|3|1|warning|15',
    'C:\\a.cs|4|5|warning|CS1: odd',
    'a.txt|1|1|error|error',
    `a.txt|${2 ** 30}|1|warning|errors abound`,
  ],
};

test.each(Object.entries(CASES))('reads %s, with either line ending', (_name, [text, ...all]) => {
  expect(readProblems(text).map(brief)).toEqual(all);
  expect(readProblems(text.replaceAll('\n', '\r\n')).map(brief)).toEqual(all);
});

test('reads one tool after another', () => {
  const tools = Object.values(CASES).slice(0, -1);
  expect(readProblems(tools.map(([text]) => text).join('\n')).map(brief)).toEqual(
    tools.flatMap(([, ...all]) => all),
  );
});

test('warnings do not crowd out an error', () => {
  const problems = readProblems(`${'a.c:1: warning: w\n'.repeat(600)}a.c:2: error: e`);
  expect([problems.length, brief(problems[0])]).toEqual([500, 'a.c|2|1|error|e']);
});

test('the real ESLint and tsc are read in colour, in a folder that was opened through a link', async () => {
  const place = scratch();
  const link = place.root.at('link');
  symlinkSync(place.work.path, link);
  place.work.write(
    'eslint.config.mjs',
    `export default [{ rules: { 'no-var': 1, 'no-undef': 2 } }]`,
  );
  place.work.write('a b.js', 'var a = b;\r\n');
  place.work.write('c d.ts', 'const c: number = "e.ts:1:2: no";\r\n');
  const bin = (name) => resolve('node_modules/.bin', name);
  const command = `"${bin('eslint')}" --color 'a b.js'; "${bin('tsc')}" --pretty --noEmit --lib es5 --skipLibCheck 'c d.ts'`;
  const { host, run } = await startHost(
    [manual('check', { command, output: 'problems' })],
    {},
    {
      ...place,
      work: place.root.child('link'),
    },
  );
  const found = [];
  host.onDidEnd(({ problems }) => found.push(...problems.map(brief)));
  await run('check');
  expect(found).toEqual([
    `${link}/a b.js|1|1|warning|Unexpected var, use let or const instead [no-var]`,
    `${link}/a b.js|1|9|error|'b' is not defined [no-undef]`,
    `${link}/c d.ts|1|7|error|TS2322: Type 'string' is not assignable to type 'number'.`,
  ]);
});
