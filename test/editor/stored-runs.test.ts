// @module-tag posix
// The Runs view's memory, which needs no editor.
import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { historyLine, segmentPath } from '../../src/base/history-files';
import { workspaceStateFolder } from '../../src/base/state-folder';
import { RunStore } from '../../src/editor/views/run-store';
import { hookIds, startHost } from '../support/host';
import { manual, scratch } from '../support/scratch';

const hooks = [manual('hook', { command: 'echo Hello' })];

async function storeOn(place, options?) {
  const subject = await startHost(undefined, options, place);
  const store = new RunStore(subject.host);
  onTestFinished(() => store.dispose());
  return { ...subject, store };
}

async function afterOneRun() {
  const place = scratch(hooks);
  const subject = await storeOn(place);
  const record = await subject.run('hook');
  const folder = workspaceStateFolder(place.state.path, place.work.path);
  const append = (text, segment = 1) =>
    appendFileSync(segmentPath(folder, 'history', segment), text);
  const line = (id, keys?) =>
    historyLine({ ...record, id, hook: id, endedAt: new Date().toISOString(), ...keys });
  const past = () => subject.store.catchUp().then(() => subject.store.past());
  await past();
  return { ...subject, place, record, append, line, past };
}

test('others’ runs are followed through a line that is half written, and into the next file', async () => {
  const { run, append, line, past } = await afterOneRun();
  const slow = line('slow');
  append(slow.slice(0, 50));
  expect(hookIds(await past())).toEqual(['hook']);
  append(slow.slice(50));
  await run('hook');
  expect(hookIds(await past())).toEqual(['hook', 'slow', 'hook']);
  append(line('last'));
  append(line('next'), 2);
  expect(hookIds(await past())).toEqual(['next', 'last', 'hook', 'slow', 'hook']);
});

test('thousands of passes are bounded, and push no block, answer or edit out', async () => {
  const { append, line, past } = await afterOneRun();
  append(line('blocked', { decision: 'block' }));
  append(line('answer', { prompt: 'Why?' }));
  append(line('edit', { changedFiles: ['/a'] }));
  for (let n = 0; n < 3500; n++) append(line(`pass-${n}`, { decision: 'allow' }));
  await expect.poll(async () => (await past())[0].id).toBe('pass-3499');
  expect(hookIds(await past()).slice(999)).toEqual(['pass-2500', 'edit', 'answer', 'blocked']);
});

test('with no hook left, the history opens and no engine stays', async () => {
  const { place, record } = await afterOneRun();
  place.work.remove('.kiro');
  const { store, host } = await storeOn(place);
  expect(hookIds(await store.past())).toEqual(['hook']);
  expect((await store.record(record.id)).output).toBe('Hello\n');
  // It ends only after any load that the first host's writes have caused.
  await expect.poll(() => host.status().enginePid).toBeUndefined();
  const untrusted = await storeOn(place, { isTrusted: false });
  expect(await untrusted.store.past()).toEqual([]);
});
