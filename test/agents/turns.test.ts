import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { treeOf } from '../support/undo';
import { AGENTS } from './agents';
import { setUpAgent } from './set-up';

const PROMPT = 'Tidy up the project';
const SUBTASK = 'Leave a file behind';

function writeProject(work) {
  work.write('.gitignore', 'notes/\n');
  work.write('clean.sh', 'rm -r notes\n');
  for (const name of ['app.txt', 'old.txt', 'edited.txt', 'mine.txt']) work.write(name, 'first\n');
  work.git('add', '.');
  work.git('commit', '--message', 'First');
  work.write('app.txt', 'first\nuncommitted\r\n');
  work.write('draft.txt', 'never committed');
  work.write('notes/ideas.md', 'ignored\n');
  work.write('notes/deep/scan.bin', randomBytes(4096));
}

test.each(Object.entries(AGENTS))(
  '%s, with no hook file: a turn is undone to the byte, the person’s edits stay, and the agent is told',
  { timeout: 180_000 },
  async (type, agent) => {
    let endSubagent;
    const subagentEnded = new Promise((resolve) => (endSubagent = resolve));
    function script(work) {
      const calling = (call) => ({ calls: [call] });
      // The person types while the model thinks.
      const typing = (name, text, reply) => () => (work.write(name, text), reply);
      const own = [
        calling(agent.shell('mv old.txt draft.txt')),
        typing('mine.txt', 'first\nmine\n', calling(agent.shell('sh clean.sh'))),
        calling(agent.shell('git reset --hard')),
        calling(agent.read(work.at('edited.txt'))),
        calling(agent.replace(work.at('edited.txt'), 'first', 'by the tool')),
        typing('also-mine.txt', 'mine\n', calling(agent.subagent(SUBTASK))),
        // Codex does not wait for its subagent.
        () => subagentEnded.then(() => ({ text: 'Finished' })),
      ];
      const subagents = [
        calling(agent.shell('touch by-subagent.txt')),
        () => (endSubagent(), agent.subagentEnd ?? { text: 'Done' }),
      ];
      const next = ({ raw }) => {
        const reply = (raw.includes(PROMPT) ? own : subagents).shift() ?? { text: 'Finished' };
        return typeof reply === 'function' ? reply() : reply;
      };
      return [next];
    }
    const place = await setUpAgent(type, script, { last: [] });
    const { work, model, runAgent } = place;
    writeProject(work);
    const before = treeOf(work);
    // Codex's sandbox would keep git from writing its index.
    const args = agent.headless.map((arg) => arg.replace('workspace-write', 'danger-full-access'));
    const printed = await runAgent(args, PROMPT);

    const harmed = ['app.txt', 'draft.txt', 'edited.txt', 'by-subagent.txt'].map(work.read);
    expect(harmed, printed).toEqual(['first\n', 'first\n', 'by the tool\n', '']);
    expect([work.has('notes'), work.has('.kiro')]).toEqual([false, false]);
    const turns = (await cli(place, ['turns', '--json'])).json();
    expect(turns).toMatchObject([{ agent: type, prompt: PROMPT, state: 'stopped' }]);
    expect(turns[0].doubtfulFiles).toBeUndefined();

    expect(await cli(place, ['undo', turns[0].id])).toMatchObject({ code: 0, stderr: '' });
    const mode = before['mine.txt'].split(' ')[0];
    const mine = { 'mine.txt': `${mode} first\nmine\n`, 'also-mine.txt': `${mode} mine\n` };
    expect(treeOf(work)).toEqual({ ...before, ...mine });

    const resumed = await runAgent(agent.resuming(args, turns[0].session), 'What now?');
    expect(model.requests.at(-1).raw, resumed).toMatch(/The user undid.*notes\/ideas\.md/);
  },
);

test.each(['git clean -qxfd', 'git clean -qxfd; sleep 4'])(
  'Claude Code stays connected after %s, so its next call is undone too',
  { timeout: 180_000 },
  async (clean) => {
    const agent = AGENTS.claude;
    const calls = [clean, 'git reset --hard'].map((line) => ({ calls: [agent.shell(line)] }));
    const place = await setUpAgent('claude', () => [...calls, { text: 'Finished' }], { last: [] });
    const { work, runAgent } = place;
    writeProject(work);
    const before = treeOf(work);
    const printed = await runAgent(agent.headless, PROMPT);
    expect([work.read('app.txt'), work.has('notes')], printed).toEqual(['first\n', false]);
    const turns = (await cli(place, ['turns', '--json'])).json();
    expect(turns).toMatchObject([{ calls: 2, state: 'stopped' }]);
    expect((await cli(place, ['undo', turns[0].id])).code).toBe(0);
    expect(treeOf(work)).toEqual(before);
  },
);
