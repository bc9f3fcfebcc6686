// @module-tag posix
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startHost } from '../support/host';
import { scratch } from '../support/scratch';

test('a runner is missing if, as the default, its program would not be found', async () => {
  const place = scratch();
  const { work, home } = place;
  for (const name of ['node_modules/.bin/local', 'tools/agent'])
    chmodSync(work.write(name, `#!/bin/sh\ntouch "${work.at('started')}"`), 0o755);
  home.writeHooks({
    runners: {
      claude: { type: 'claude', path: './tools/agent' },
      codex: { type: 'codex', path: './nowhere' },
      gemini: { type: 'gemini', path: './tools/agent' },
      copilot: { type: 'copilot', path: './tools/agent' },
    },
  });
  const runners = {
    codex: { type: 'command', command: 'cat' },
    local: { type: 'command', command: ['local'] },
    script: { type: 'command', command: 'cd tools && ./agent' },
    absent: { type: 'command', command: 'no-such-program --flag' },
    remote: { type: 'openai', baseUrl: 'http://model.invalid/v1', model: 'm' },
  };
  const { host } = await startHost({ runners, hooks: [] }, {}, place);
  expect(Object.fromEntries(await host.ask('missingRunners', host.config))).toEqual({
    codex: expect.stringMatching(/^Codex is not at \.\/nowhere.*Correct the runner's "path"/),
    absent: 'no-such-program was not found. Install it, or give its full path.',
  });
  expect(work.has('started')).toBe(false);
});
