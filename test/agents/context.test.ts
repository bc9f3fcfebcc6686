import { expect, test } from 'vitest';
import { translate } from '../../src/connect/dialects/translate';
import { DIALECTS } from '../../src/model/agents';
import { AGENTS } from './agents';
import { setUpAgent } from './set-up';

const WORD = 10;
const words = (length) =>
  Array.from({ length: length / WORD }, (_, n) => `z${String(n).padStart(8, '0')} `).join('');

test.each(Object.keys(AGENTS))(
  '%s takes context up to its limit, and we warn past it',
  async (type) => {
    const limit = DIALECTS[type].contextLimit('PostToolUse');
    const isWhole = async (additionalContext) => {
      const file = [{ id: 'long', trigger: 'PostToolUse', additionalContext }];
      const script = () => [{ calls: [AGENTS[type].shell('touch a')] }];
      const { runAgent, model } = await setUpAgent(type, script, { file });
      await runAgent();
      const found = new Set(model.requests.at(-1).raw.match(/z\d{8}/g));
      return found.size * WORD === additionalContext.length;
    };
    const name = type === 'gemini' ? 'AfterTool' : 'PostToolUse';
    const warns = (additionalContext) =>
      translate(type, name, { tool_name: 'Bash' }, '/').reply([{ additionalContext }]).notes
        .length > 0;
    const texts = [0.95, 1.05].map((share) => words(Math.round((limit * share) / WORD) * WORD));
    expect([await isWhole(texts[0]), await isWhole(texts[1])]).toEqual([true, false]);
    expect(texts.map(warns)).toEqual([false, true]);
  },
);
