import { describe, expect, test } from 'vitest';
import { cli, startCli } from '../support/cli';
import { usageOf } from '../support/model-protocols';
import { expectGone, isAlive, processesWith } from '../support/processes';
import { token } from '../support/secrets';
import { expectReviewable, writeDraft } from '../support/undo';
import { AGENTS } from './agents';
import { setUpRunner } from './set-up';

/** Scripts in which the model never gives a whole answer. */
const BROKEN = {
  claude: {
    'an unknown ending': [{ text: 'Half', finish: 'unheard_of' }],
    'a filter': [{ text: 'Half', finish: 'refusal' }, { text: 'Sorry' }],
  },
  codex: {
    'a cut': [{ text: 'Half', finish: 'max_output_tokens' }],
    'a filter': [{ text: 'Half', finish: 'content_filter' }],
  },
  gemini: { 'a loop': [{ text: 'It says the same thing again and again, for ever. '.repeat(40) }] },
  copilot: { 'one cut after another': [{ text: 'Half', finish: 'length' }] },
};

describe.each(Object.entries(AGENTS))('%s', (type, agent) => {
  const setUp = (script, options?) => setUpRunner(type, script, options);
  const reported = (replies) => ({
    ...usageOf(replies),
    ...(type === 'claude' && { costUsd: expect.toSatisfy((cost) => cost > 0) }),
  });
  const writes = (content) => (work) => [
    { calls: [agent.write(work.at('made.txt'), content)] },
    { text: 'Finished' },
  ];

  test('the model gets the redacted prompt, and its answer is the output', async () => {
    const { model, run, ...place } = await setUp(() => [{ text: 'The answer' }], {
      hook: { prompt: `Check ${token} 😀` },
    });
    expect(await run()).toMatchObject({ status: 'succeeded', output: 'The answer' });
    expect(model.requests[0].raw).toContain('Check [REDACTED] 😀');
    expect(model.requests[0].raw).not.toContain(token);
    expect((await cli(place, ['doctor'], place)).stdout).toMatch(
      /ok +runner agent .* version \d+\.\d+/,
    );
  });

  test('edit writes a file', async () => {
    const { work, run } = await setUp(writes('made'), { hook: { access: 'edit' } });
    const record = await run();
    expect(record).toMatchObject({ status: 'succeeded', output: 'Finished' });
    expect(work.read('made.txt').trim()).toBe('made');
    expect(record.changedFiles).toEqual([work.at('made.txt')]);
    expect(record.usage).toEqual(reported(2));
  });

  test('an edit of uncommitted text, and one through the shell, are shown, undone and redone', async () => {
    const read = (work) =>
      type === 'claude'
        ? [{ calls: [{ name: 'Read', args: { file_path: work.at('notes.txt') } }] }]
        : [];
    const script = (work) => [
      ...read(work),
      { calls: [agent.replace(work.at('notes.txt'), 'not committed', 'by the hook')] },
      {
        calls: [agent.shell('node -e "fs.renameSync(`old.txt`, `new.txt`)"'.replaceAll('`', "'"))],
      },
      { text: 'Finished' },
    ];
    const place = await setUp(script, { hook: { access: 'edit' }, args: agent.allowShell });
    const { work } = place;
    writeDraft(work);
    work.write('old.txt', 'untracked');
    const record = await place.run();
    expect(record.changedFiles).toEqual(['notes.txt', 'new.txt', 'old.txt'].map(work.at));
    await expectReviewable(place, record);
    await cli(place, ['undo', record.id]);
    expect([work.read('old.txt'), work.has('new.txt')]).toEqual(['untracked', false]);
  });

  test('read cannot, and the run says why', async () => {
    const { work, run, model } = await setUp(writes('made'));
    const record = await run();
    expect([model.requests.length, work.has('made.txt'), record.changedFiles]).toEqual([
      2,
      false,
      undefined,
    ]);
    expect(record).toMatchObject({
      code: 'TOOL_REFUSED',
      output: 'Finished',
      reason: expect.stringContaining('"access": "edit"'),
    });
  });

  test('a timeout leaves no process, not even the command that it was running', async () => {
    const script = () => [
      { calls: [agent.shell(`sh -c "trap '' TERM HUP; touch begun; sleep 300"`)] },
      { hang: true },
    ];
    const place = await setUp(script, {
      // The command must have begun by then, and Gemini CLI is slow to start.
      hook: { access: 'edit', timeoutMs: type === 'gemini' ? 25_000 : 12_000 },
      args: agent.allowShell,
    });
    const running = startCli(place, ['run', 'ask', '--json'], place);
    await expect.poll(() => place.work.has('begun')).toBe(true);
    // A host that the agent's entries have started serves others too, and stays.
    const pids = processesWith(
      `HOME=${place.home.path}`,
      /^(?!.*(?: serve |\/engine\.js ))/s,
    ).filter(isAlive);
    expect(pids.length).toBeGreaterThan(3);
    await running.closed;
    expect(JSON.parse(running.stdout)).toMatchObject([{ status: 'timedOut' }]);
    // Only it says what it has used as it goes. Copilot does as it exits, if it is not killed first.
    if (type === 'claude')
      expect(JSON.parse(running.stdout)[0].usage).toMatchObject({ inputTokens: 100 });
    await expectGone(pids);
  });

  test('an API error is a failure that quotes it, and counts what was used before', async () => {
    const script = (work) => [
      writes('made')(work)[0],
      { status: 400, message: 'Scripted refusal' },
    ];
    const record = await (await setUp(script, { hook: { access: 'edit' } })).run();
    expect(record).toMatchObject({
      code: 'RUNNER_FAILED',
      reason: expect.stringContaining('Scripted refusal'),
    });
    // Codex has no figures for a turn that failed.
    expect(record.usage).toEqual(type === 'codex' ? undefined : reported(1));
  });

  // Gemini CLI does not say how a reply ended, and Codex fails the turn.
  test.runIf(['claude', 'copilot'].includes(type))(
    'an answer that it resumes after a cut is whole',
    async () => {
      const finish = type === 'claude' ? 'max_tokens' : 'length';
      const { run } = await setUp(() => [{ text: 'The ans', finish }, { text: 'wer' }]);
      expect(await run()).toMatchObject({ status: 'succeeded', output: 'The answer' });
    },
  );

  test.each(Object.entries(BROKEN[type]))(
    'an answer that ends in %s fails',
    async (_how, replies) => {
      const { run } = await setUp(() => replies);
      expect(await run()).toMatchObject({ status: 'failed', code: 'RUNNER_FAILED' });
    },
  );

  test.each(['missing', 'rejected'])('a %s login is named, and not retried', async (kind) => {
    const { run, env } = await setUp(() => [{ status: 401 }], { hook: { retry: { count: 2 } } });
    if (kind === 'missing') for (const name of agent.loginVariables) delete env[name];
    expect(await run()).toMatchObject({
      code: 'RUNNER_LOGIN',
      attempts: 1,
      reason: expect.stringContaining(`Run "${type}`),
    });
  });

  test.runIf(agent.trustFile)('a folder that it does not trust stays untrusted', async () => {
    const { run, home, work, model } = await setUp(() => [{ text: 'Hi' }]);
    work.remove('.git');
    home.write(agent.trustFile, home.read(agent.trustFile).replace(work.path, '/elsewhere'));
    expect(await run()).toMatchObject({
      code: 'RUNNER_UNAVAILABLE',
      reason: expect.stringContaining('does not trust this folder'),
    });
    expect(model.requests).toEqual([]);
  });

  test('a marker that it writes over a secret is replaced by the real value', async () => {
    const script = (work) => [
      { calls: [agent.shell(`printf 'new\\nkey = [REDACTED]\\n' | tee '${work.at('a.txt')}'`)] },
      { text: 'Finished' },
    ];
    const { work, run } = await setUp(script, {
      hook: { access: 'edit', prompt: '${fileContent}' },
      args: agent.allowShell,
    });
    work.write('a.txt', `old\nkey = ${token}\n`);
    await run('--file', 'a.txt');
    expect(work.read('a.txt')).toBe(`new\nkey = ${token}\n`);
  });
});
