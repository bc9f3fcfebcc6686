import { expect, onTestFinished, test } from 'vitest';
import { entryCommands } from '../../src/connect/install/entry-commands';

test.each(['linux', 'win32'])('on %s, a handed entry says so among its own arguments', (value) => {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  const install = { agent: 'claude', reach: 'global', workspace: '/work', stateRoot: '/state' };
  const [command] = entryCommands({ ...install, isHanded: true }, 'PreToolUse', 'PreToolUse');
  expect(command).toContain('agent-hooks dispatch claude PreToolUse --global handed');
});
