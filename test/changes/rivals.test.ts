// @module-tag linux
// @module-tag slow
// A writer wipes a save, and the formatter of that save writes before anything is mended. The formatter
// began too late to know what was saved. Only VS Code and the agent are stand-ins.
import { describe, expect, test, vi } from 'vitest';
import { Store } from '../../src/changes/store/store';
import { startAgentProcess } from '../support/agent-process';
import { cli } from '../support/cli';
import { commitPlace } from '../support/commit-place';
import { startEditing } from '../support/editing-host';
import { manual, onSave, until } from '../support/scratch';

vi.mock('vscode', async () => (await import('../support/model-editor')).vscode);

const FIRST = `1\n2\n3\n4\n5\n6\n${'teh more\n'.repeat(5)}teh last\n`;
const held = (name, script) =>
  `sed '${script}' a.txt > ../${name}-read; : > ../${name}-waits; ${until(`../${name}-go`)}; cp ../${name}-read a.txt`;
const EDIT = `${held('edit', '2a theirs')}; ${until('../edit-end')}`;

/** Each resolves when its work has ended. */
const WRITERS = {
  'a run': ({ run }) => run('edit'),
  'a run in another process': (place) => cli(place, ['run', 'edit']),
  async 'an agent'(place) {
    const agent = startAgentProcess(place);
    const call = { tool_use_id: 'one', tool_name: 'Bash', tool_input: { command: 'sh ../edit' } };
    await agent.report('UserPromptSubmit');
    await agent.report('PreToolUse', call);
    await agent.run(['sh', '-c', EDIT]);
    await agent.report('PostToolUse', call);
    await agent.report('Stop');
  },
};

async function setUp() {
  const place = await commitPlace([
    manual('edit', { command: EDIT, access: 'edit' }),
    onSave('format', { command: held('format', 's/teh/the/') }),
  ]);
  const { work } = place;
  place.base({ 'a.txt': FIRST });
  const subject = await startEditing(
    place,
    { workers: { count: 2 } },
    ({ uri: { fsPath: file_path } }) =>
      subject.host.fire({ fields: { hook_event_name: 'FileSave', file_path } }, work.path),
  );
  return { ...place, ...subject, store: Store.of(place.hostOptions.stateRoot, work.path) };
}

describe.each(Object.keys(WRITERS))('a save that %s wipes is not lost', (writer) => {
  test.each([
    ['mine teh', 3, 'before'],
    ['mine teh', 3, 'after'],
    ['mine', 3, 'before'],
    ['mine teh', 5, 'after'],
    ['mine', 5, 'after'],
  ])('with %j on line %i, if the writer ends %s the formatter', async (typed, line, order) => {
    const place = await setUp();
    const { host, work, root, document, store, runs } = place;
    const ending = WRITERS[writer](place);
    await expect
      .poll(() => root.has('edit-waits') && host.mayBeWriting(work.at('a.txt')))
      .toBe(true);
    document.change(FIRST.replace(`${line}\n`, `${typed}\n$&`));
    expect(await document.save()).toBe(true);
    await expect.poll(() => root.has('format-waits')).toBe(true);

    // The formatter is seen to be idle on both sides of the write.
    const entries = store.timeline.reader(Date.now());
    const isIdle = () => entries().findLast((it) => it.hook === 'format' && it.state === 'quiet');
    await expect.poll(() => isIdle()?.isOn).toBe(true);
    const since = Date.now();
    root.write('edit-go');
    const written = () => entries().find((it) => it.changedAt > since - 10 && !it.isPartial);
    await expect.poll(() => Date.now() - written()?.at, { interval: 2 }).toBeGreaterThan(60);
    root.write('format-go');
    const formatted = () => work.read('a.txt').includes('the last');
    const hasFormatted = () => runs.some(({ hook }) => hook === 'format');
    await expect
      .poll(() => hasFormatted() || (order === 'before' && formatted()), { interval: 2 })
      .toBe(true);
    root.write('edit-end');
    await ending;
    await host.idle();
    expect(work.read('a.txt').match(/mine/g)).toEqual(['mine']);
  });
});
