import { expect, test } from 'vitest';
import { mentionsOf, usedAmong } from '../../src/engine/calls/hook-dependencies';
import { scratch } from '../support/scratch';

const run = (command) => ({ type: 'command', command });

/** Each: a step, the files that it reads by their text, and those that it must be found to use. */
test.each([
  [{ type: 'prompt', promptFile: 'my prompts/a.md' }, {}, ['my prompts/a.md']],
  [run(['node', 'my tools/g.mjs']), { 'my tools/g.mjs': `import './a.js';` }, ['my tools/a.ts']],
  [run('node g.js'), { 'g.js': `require('./lib');` }, ['lib/index.js']],
  [
    run('python3 "$CLAUDE_PROJECT_DIR"/h/g.py'),
    { 'h/g.py': 'import a\nfrom p.b import c' },
    ['h/a.py', 'h/p/b.py'],
  ],
  [run('python3 -m p.g'), { 'p/g.py': 'from .a import b' }, ['p/a.py']],
  [run('node h/g.js'), { 'h/g.js': `readdirSync(join(__dirname, 'rules'))` }, ['h/rules/a.js']],
  [run('npm run guard'), { 'package.json': '{"scripts":{"guard":"sh g.sh"}}' }, ['g.sh']],
  [run('! grep -f deny.txt'), {}, ['deny.txt']],
  [
    run('sh a.sh'),
    { 'a.sh': '. ./b.sh', 'b.sh': '. ./a.sh; cat list.txt # see src' },
    ['list.txt'],
  ],
])('%j', (step, texts, used) => {
  const { work } = scratch();
  for (const [name, text] of Object.entries(texts)) work.write(name, text);
  const candidates = [...used, 'src/a.js', 'h/other.js', 'README.md'].map((name) =>
    work.write(name),
  );
  const hook = { steps: [step], env: {}, source: { base: work.path } };
  expect(usedAmong(candidates, [mentionsOf(hook, work.path)])).toEqual(
    used.map((it) => work.at(it)),
  );
});
