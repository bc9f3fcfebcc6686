// @module-tag linux
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { Activity } from '../../src/changes/recording/activity';

// The counts come from /proc.
test('output that is heard late leaves no gap in which the program could have written', async () => {
  const child = spawn('sh', ['-c', 'echo token; read _']);
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  const activity = new Activity({ recordings: '' }, { run: 'r', hook: 'h' }, []);
  const quietPhases = () => {
    activity.takeSample();
    return activity.untold.filter(({ state }) => state === 'quiet').map(({ isOn }) => isOn);
  };
  activity.running(child.pid);
  await expect.poll(quietPhases).toEqual([true]);
  activity.heard('token\n'.length);
  expect(quietPhases()).toEqual([true]);
});
