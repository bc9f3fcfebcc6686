// @module-tag posix
import { expect, test } from 'vitest';
import { cli, startWatch } from '../support/cli';
import { example } from '../support/example';
import { call, openAiRunner, startModelServer } from '../support/model-server';

/** The examples name no runner, so the scripted model is the user's default. */
async function withModel(name, ...replies) {
  const place = example(name);
  const model = await startModelServer(...replies);
  place.home.writeHooks({ defaultRunner: 'mine', runners: { mine: openAiRunner(model) } });
  const save = async (file) =>
    (await cli(place, ['emit', 'FileSave', '--file', file, '--json'])).json();
  return {
    ...place,
    model,
    save,
    prompts: () => model.requests.map(({ body }) => body.messages[1].content),
  };
}

test('review-on-save sends the change and puts the findings on their lines', async () => {
  const finding = { file: 'src/a.js', line: 1, severity: 'error', message: 'It divides by zero.' };
  const { work, save, prompts } = await withModel('review-on-save', {
    text: JSON.stringify({ findings: [finding] }),
  });
  work.init().commit('Add', 'src/a.js', 'x / 1\n');
  work.write('src/a.js', 'x / 0\n');
  expect(await save('src/a.js')).toMatchObject([
    { status: 'succeeded', findings: [{ ...finding, file: work.at('src/a.js') }] },
  ]);
  expect(prompts()).toEqual([expect.stringContaining('-x / 1\n+x / 0')]);
});

test('test-and-repair asks the model only about a failure, then checks its repair', async () => {
  const repair = call('Edit', {
    file_path: 'src/sum.mjs',
    old_string: 'total - n',
    new_string: 'total + n',
  });
  const { work, save, prompts } = await withModel('test-and-repair', repair, {
    text: 'The sign was wrong.',
  });
  expect(await save('src/sum.mjs')).toMatchObject([{ status: 'succeeded', attempts: 1 }]);
  expect(prompts()).toEqual([]);
  const good = work.read('src/sum.mjs');
  work.write('src/sum.mjs', good.replace('+', '-'));
  expect(await save('src/sum.mjs')).toMatchObject([
    { status: 'succeeded', attempts: 2, changedFiles: [work.at('src/sum.mjs')] },
  ]);
  expect(prompts()[0]).toContain('-6 !== 6');
  expect(work.read('src/sum.mjs')).toBe(good);
});

test('changelog adds a line for a commit', async () => {
  const add = call('Edit', {
    file_path: 'CHANGELOG.md',
    old_string: '## Unreleased\n',
    new_string: '## Unreleased\n\n- Greets.\n',
  });
  const place = await withModel('changelog', add, { text: 'Added.' });
  place.work.init();
  const watch = await startWatch(place);
  place.work.commit('Add a greeting', 'a.txt', 'Hello\n');
  await expect.poll(() => watch.stdout).toContain('[changelog] Changed CHANGELOG.md');
  expect(place.prompts()[0]).toMatch(/Add a greeting[^]*\+Hello/);
  expect(place.work.read('CHANGELOG.md')).toContain('- Greets.');
});

test('on-save names the file, and lists its TODOs in the form that Problems takes', async () => {
  const place = example('on-save');
  place.work.write('a.js', 'one\n// TODO two\n');
  const runs = (await cli(place, ['emit', 'FileSave', '--file', 'a.js', '--json'])).json();
  expect(runs.map((run) => run.output)).toEqual([
    'Saved a.js\n',
    `${place.work.at('a.js')}:2:// TODO two\n`,
  ]);
});
