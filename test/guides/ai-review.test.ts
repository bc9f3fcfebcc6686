// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { blocksOf, guide } from '../support/guide';
import { call, openAiRunner, startModelServer } from '../support/model-server';
import { githubToken } from '../support/secrets';
import { expectAsShown } from './reader';

const PAGE = 'docs/guides/ai-review.md';
const FILE = 'src/price.js';
const FINDING = { file: FILE, line: 1, severity: 'error', message: 'It subtracts the tax.' };
const source = (sign, last = '') =>
  `export const total = net ${sign} tax;\n\nconst token = '${githubToken}';\n\n${last}`;

test('a model reviews a save and fixes the file, and undo takes back only its edit', async () => {
  const place = guide('ai-review');
  const { work, home } = place;
  const model = await startModelServer(
    { text: JSON.stringify({ findings: [FINDING] }) },
    call('Edit', { file_path: FILE, old_string: 'net - tax', new_string: 'net + tax' }),
    { text: 'Fixed the sign.' },
  );
  home.writeHooks({ defaultRunner: 'mine', runners: { mine: openAiRunner(model) } });
  work.init().commit('Add the price', FILE, source('*'));
  work.write(FILE, source('-'));

  const review = await cli(place, ['emit', 'FileSave', '--file', FILE]);
  expect(review.stdout).toContain(`${FILE}:1: error: It subtracts the tax.`);
  const { messages, tools } = model.requests[0].body;
  expect(messages[1].content).toMatch(/\+export const total = net - tax;[^]*\[REDACTED\]/);
  expect(tools.map((tool) => tool.function.name)).not.toContain('Edit');

  await cli(place, ['run', 'fix', '--file', FILE]);
  expect(work.read(FILE)).toBe(source('+'));
  const [id] = /^\w{8}(?= )/m.exec((await cli(place, ['history', '--hook', 'fix'])).stdout);
  expect((await cli(place, ['diff', id])).stdout).toContain('+export const total = net + tax;');

  work.write(FILE, source('+', '// Later work\n'));
  expectAsShown(PAGE, 'agent-hooks undo', (await cli(place, ['undo', id])).stdout);
  expect(work.read(FILE)).toBe(source('-', '// Later work\n'));
});

test("the guide's global file is valid", async () => {
  const place = guide('ai-review');
  const file = place.home.writeHooks(blocksOf(PAGE, 'json')[0]);
  expect(await cli(place, ['validate'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${file} is valid`),
  });
});
