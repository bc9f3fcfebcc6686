// @module-tag posix
import { renameSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HEADLESS_LISTENER_FACTORIES } from '../../src/host/listening/listener-factories';
import { startHost } from '../support/host';
import { onCommit, scratch } from '../support/scratch';

const on = (trigger, keys?) => ({ id: trigger, trigger, command: 'true', ...keys });
const onChange = (id, keys) => ({ id, trigger: 'FileChange', ...keys });

async function watching(hooks, prepare = (work) => work) {
  const place = scratch();
  prepare(place.work);
  const subject = await startHost(hooks, { listeners: HEADLESS_LISTENER_FACTORIES }, place);
  const { work, runs } = subject;
  let marks = 0;
  /** What an action caused. Changes are reported in order, so a last one marks the end. */
  async function changesOf(action) {
    runs.length = 0;
    action();
    const mark = work.write(`mark-${++marks}`, 'x');
    await expect.poll(() => runs.some((run) => run.files[0] === mark)).toBe(true);
    await subject.settled();
    return runs
      .filter((run) => run.files[0] !== mark)
      .map((run) => `${run.trigger} ${run.files[0].replace(`${work.path}/`, '')}`)
      .sort();
  }
  return { ...subject, changesOf };
}

const ALL = ['FileCreate', 'FileChange', 'FileDelete'].map((trigger) => on(trigger));

test('files that come, change and go are told apart, in folders too', async () => {
  const { work, changesOf, runs } = await watching(ALL, (folder) =>
    ['old', 'lib/a', 'lib/deep/b'].map((name) => folder.write(name, 'x')),
  );
  expect(await changesOf(() => work.write('new', 'x'))).toEqual(['FileCreate new']);
  expect(await changesOf(() => renameSync(work.write('.tmp', 'y'), work.at('old')))).toEqual([
    'FileChange old',
  ]);
  expect(await changesOf(() => work.write('old', 'y'))).toEqual([]);
  expect(await changesOf(() => work.remove('new'))).toEqual(['FileDelete new']);
  runs.length = 0;
  renameSync(work.at('lib'), work.at('src'));
  await expect
    .poll(() => runs.map((run) => run.trigger + run.files[0].slice(work.path.length)).sort())
    .toEqual([
      'FileCreate/src/a',
      'FileCreate/src/deep/b',
      'FileDelete/lib/a',
      'FileDelete/lib/deep/b',
    ]);
  expect(await changesOf(() => work.write('src/deep/b', 'z'))).toEqual(['FileChange src/deep/b']);
});

test('what git ignores, and what a checkout changes, is left out; the checkout is an event', async () => {
  const checkout = onCommit('checkout', {
    trigger: 'GitCheckout',
    command: 'echo ${event.previous_branch} ${branch} ${files} >> ../checkouts',
  });
  const { work, root, changesOf } = await watching([...ALL, checkout], (folder) => {
    folder.init().commit('Ignore', '.gitignore', '*.log\n');
    folder.commit('One', 'a');
    folder.git('checkout', '-b', 'other');
    folder.commit('Two', 'a');
    folder.commit('Three', 'dir/b');
  });
  const onDisk = async (action) =>
    (await changesOf(action)).filter((line) => line.startsWith('File'));
  expect(await onDisk(() => work.write('x.log', 'x'))).toEqual([]);
  expect(await onDisk(() => work.git('checkout', 'main'))).toEqual([]);
  expect(await onDisk(() => work.git('checkout', 'other'))).toEqual([]);
  expect(await onDisk(() => work.commit('Mine', 'a'))).toEqual(['FileChange a']);
  const files = `${work.at('a')} ${work.at('dir/b')}`;
  await expect
    .poll(() => root.lines('checkouts'))
    .toEqual([`other main ${files}`, `main other ${files}`]);
});

describe('loops', () => {
  const seed = (work) => ['a', 'b'].map((name) => work.write(name, 'seed'));

  test('a formatter that rewrites its own file settles', async () => {
    const format = onChange('format', {
      files: 'a',
      command: 'tr a-z A-Z < a > ../tmp; cp ../tmp a',
    });
    const { work, changesOf, runs, logged, settled } = await watching(
      [format, on('FileCreate')],
      seed,
    );
    work.write('a', 'text');
    await expect.poll(() => runs.length).toBe(2);
    expect(await changesOf(() => undefined)).toEqual([]);
    await settled();
    expect([work.read('a'), logged('LOOP_BROKEN')]).toEqual(['TEXT', []]);
  });

  test('two hooks that trigger each other are stopped within ten rounds, and named', async () => {
    const hooks = [
      onChange('one', { files: 'a', command: 'echo x >> b' }),
      onChange('two', { files: 'b', command: 'echo x >> a' }),
    ];
    const { work, root, logged, settled } = await watching(hooks, seed);
    for (const round of [1, 2]) {
      // File times lag the clock, so a write made at once would be dated within the last run.
      const quietFrom = Date.now() + 2;
      await expect
        .poll(() => statSync(root.write('clock', 'x')).ctimeMs)
        .toBeGreaterThan(quietFrom);
      work.write('a', `round ${round}`);
      await expect.poll(() => logged('LOOP_BROKEN').length).toBe(round);
      expect(await settled()).toHaveLength(10 * round);
    }
    expect(logged('LOOP_BROKEN')[0].message).toContain(
      '"two" and "one" keep triggering each other',
    );
  });

  test('a person who saves during every run is no loop, and the last run sees the last content', async () => {
    // A run lasts until the next save.
    const command =
      'text=$(cat a); until [ "$(cat a)" != "$text" ] || [ -e ../done ]; do sleep 0.02; done; printf %s "$text"';
    const { work, root, logged, runs } = await watching(
      [onChange('slow', { files: 'a', command })],
      seed,
    );
    // Each save adds to the last. One that replaced it would look like a formatter's write from an older text.
    let text = 'typed';
    const saveAndCountRuns = () => {
      work.write('a', (text += ' more'));
      return runs.filter((run) => run.attempts > 0).length;
    };
    await expect.poll(saveAndCountRuns).toBeGreaterThan(25);
    root.write('done');
    await expect.poll(() => runs.at(-1).output).toBe(text);
    expect(logged('LOOP_BROKEN')).toEqual([]);
  });
});
