import { expect, test } from 'vitest';
import { openAiRunner, startModelServer } from '../support/model-server';
import { AGENTS } from './agents';
import { setUpAgent } from './set-up';

test(
  'a judge sends Claude Code back to work with its reason, and then lets it stop',
  { timeout: 120_000 },
  async () => {
    const REASON = 'The view may not import the database.';
    const judge = await startModelServer(({ raw }) => ({
      text: JSON.stringify({
        decision: raw.includes('+import db') ? 'block' : 'allow',
        reason: REASON,
      }),
    }));
    const file = {
      runners: { judge: openAiRunner(judge) },
      hooks: [
        {
          id: 'layers',
          trigger: 'Stop',
          files: 'src/**',
          judge: true,
          runner: 'judge',
          prompt: 'Does this change break a rule?\n${diff}',
        },
      ],
    };
    const write = (text) => ({
      calls: [AGENTS.claude.shell(`mkdir -p src; echo ${text} > src/view.ts`)],
    });
    const script = () => [write('import db'), { text: 'Done' }, write('import api')];
    const { runAgent, model, work, history } = await setUpAgent('claude', script, { file });
    const printed = await runAgent();
    expect(
      model.requests.map(({ raw }) => raw.includes(REASON)),
      printed,
    ).toEqual([false, false, true, true]);
    expect([work.read('src/view.ts'), judge.requests.length]).toEqual(['import api\n', 2]);
    await expect.poll(history).toMatchObject([{ decision: 'block' }, { decision: 'allow' }]);
  },
);
