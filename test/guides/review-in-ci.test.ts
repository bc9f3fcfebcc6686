// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { hookFileOf } from '../support/guide';
import { startModelServer } from '../support/model-server';
import { resultsIn } from '../support/sarif';
import { scratch } from '../support/scratch';
import { token } from '../support/secrets';
import { addTools, expectAsShown } from './reader';

const PAGE = 'docs/guides/review-in-ci.md';

test('a branch gets the remarks of a model and of ESLint, as annotations and as valid SARIF', async () => {
  const message = 'The total leaves out the last item.';
  const findings = [{ file: 'src/cart.js', line: 2, severity: 'error', message }];
  const model = await startModelServer({
    text: JSON.stringify({ decision: 'block', reason: 'A bug.', findings }),
  });
  const place = scratch(hookFileOf(PAGE).replace('https://api.openai.com', model.url));
  const { work } = place;
  addTools(work.init());
  work.git('add', '--all');
  work.git('commit', '--message', 'First');
  work.git('checkout', '-b', 'topic');
  work.commit(
    'Cart',
    'src/cart.js',
    'const unused = 1;\nexport const total = (items) => items.length - 1;\n',
  );
  const check = (format, env = { OPENAI_API_KEY: token }) =>
    cli(place, ['check', '--from', 'main', '--format', format], { env });

  const { code, stdout } = await check('github');
  expect([code, model.requests[0].raw]).toEqual([1, expect.stringContaining('+const unused')]);
  expectAsShown(PAGE, 'agent-hooks check', stdout);
  expect(resultsIn((await check('sarif')).stdout).sort()).toEqual([
    ['lint', 'error', 'src/cart.js', 1, expect.stringContaining('never used')],
    ['review', 'error', 'src/cart.js', 2, message],
  ]);

  work.commit('Mend', 'src/cart.js', 'export const total = (items) => items.length;\n');
  expect(await check('github', {})).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('OPENAI_API_KEY'),
  });
});
