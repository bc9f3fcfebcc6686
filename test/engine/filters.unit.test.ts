// @module-tag posix
import { expect, test } from 'vitest';
import { startInProcess } from '../support/in-process';

const save = (file_path, more?) => ({ hook_event_name: 'FileSave', file_path, ...more });
const task = (exit_code) => ({ hook_event_name: 'TaskEnd', exit_code });
const problems = (severity) => ({ hook_event_name: 'DiagnosticsChange', file_path: 'a', severity });

test.each([
  [
    { languages: 'python' },
    [save('a.py'), save('a', { language_id: 'python' })],
    [save('a.ts'), save('a.py', { language_id: 'text' })],
  ],
  [
    { saveReason: 'manual' },
    [save('a'), save('b', { save_reason: 'manual' })],
    [save('a', { save_reason: 'auto' })],
  ],
  [{ failed: true }, [task(1)], [task(0), task(null)]],
  [{ failed: false }, [task(0)], [task(2)]],
  [
    { severity: 'warning' },
    [problems('error'), problems('warning')],
    [problems('hint'), problems('none')],
  ],
])('when %j', async (when, matching, others) => {
  const { emit, settled } = await startInProcess([
    { id: 'it', trigger: matching[0].hook_event_name, when, command: 'true' },
  ]);
  for (const event of others) await emit(event);
  expect(await settled()).toEqual([]);
  for (const event of matching) await emit(event);
  expect(await settled()).toHaveLength(matching.length);
});
