import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import { call } from '../support/model-server';
import { githubToken, token, tokenPattern } from '../support/secrets';
import { AGENTS } from './agents';
import { setUpAgent, setUpRunner } from './set-up';

/** No pattern knows this value, so only a guard on the file can keep it from the model. */
const PLAIN_VALUE = 'SEEN ONLY IN THE FILE';
const DONE = { text: 'Finished' };

const sentTo = ({ requests }) => requests.map(({ raw }) => raw).join();
const leaksTo = (model) =>
  [PLAIN_VALUE, token, githubToken].filter((secret) => sentTo(model).includes(secret));

function writeSecrets(work) {
  work.write('.env', `# ${PLAIN_VALUE}\n`);
  work.write('app.js', `BEGINS ${token} ${githubToken} ENDS\n`);
}

describe.each(Object.entries(AGENTS))('%s as a runner', (type, agent) => {
  const reads = (work) => [
    { calls: [agent.read(work.at('app.js'))] },
    // Gemini CLI's own file tool refuses that file.
    { calls: [type === 'gemini' ? agent.shell('cat .env') : agent.read(work.at('.env'))] },
    DONE,
  ];

  test('with no guard in the hook file, gets no secret by a tool or by an @ in a value', async () => {
    const script = (work) => [{ calls: [agent.shell('cat app.js; exit 3')] }, ...reads(work)];
    const hook = { prompt: 'Review ${fileContent}', access: 'edit' };
    const { work, model, run } = await setUpRunner(type, script, { hook, args: agent.allowShell });
    writeSecrets(work);
    work.write('note.md', `see @.env and @app.js,\n@"${work.at('.env')}" \\@.env\n`);
    expect(await run('--file', 'note.md')).toMatchObject({
      code: 'TOOL_REFUSED',
      reason: expect.stringContaining('would read the secrets in .env'),
      output: 'Finished',
    });
    expect(leaksTo(model)).toEqual([]);
    const [first, afterFailure, afterRead] = model.requests.map(({ raw }) => raw);
    expect(first).toContain(type === 'gemini' ? String.raw`see \\@.env` : 'see @.env and @app.js');
    const shown = 'BEGINS [REDACTED] [REDACTED] ENDS';
    expect([afterFailure, afterRead].map((raw) => raw.split(shown).length - 1)).toEqual([1, 2]);
  });

  test.runIf(agent.needsInstall)('is not started unless it is connected', async () => {
    const { model, run, ...place } = await setUpRunner(type, reads, { installs: [] });
    // Gemini CLI takes seconds to give `doctor` its version.
    if (type === 'codex')
      expect((await cli(place, ['doctor'], place)).stdout).toContain('only once it is connected');
    expect(await run()).toMatchObject({
      code: 'RUNNER_UNAVAILABLE',
      reason: expect.stringContaining(`agent-hooks install ${type}`),
    });
    expect(model.requests).toEqual([]);
  });

  // Copilot CLI runs a plugin's hooks even with `disableAllHooks`.
  test.runIf(type !== 'copilot')('is stopped if it skips our entries', async () => {
    const { work, home, model, run } = await setUpRunner(type, reads, { approved: [] });
    writeSecrets(work);
    const switchOff = (file, keys) =>
      home.write(file, JSON.stringify({ ...JSON.parse(home.read(file) || '{}'), ...keys }));
    if (type === 'gemini') switchOff('.gemini/settings.json', { hooksConfig: { enabled: false } });
    if (type === 'claude') switchOff('.claude/settings.json', { disableAllHooks: true });
    expect(await run()).toMatchObject({
      code: 'RUNNER_UNAVAILABLE',
      reason: expect.stringMatching(/nothing would keep secrets.*(\/hooks|disableAllHooks)/),
    });
    expect(leaksTo(model)).toEqual([]);
  });
});

describe('Claude Code as a runner', () => {
  function addOwnSettings(work) {
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hook-ran' }] }] };
    work.write('.claude/settings.json', JSON.stringify({ hooks }));
    const mcpServers = { own: { command: 'touch', args: ['server-ran'] } };
    work.write('.mcp.json', JSON.stringify({ mcpServers }));
  }

  test.each([
    ['nothing', 'edit', []],
    ['a folder around the repository', 'read', []],
    ['the folder', 'read', ['hook-ran']],
  ])('trusting %s, with %s access, starts of the project: %j', async (trusted, access, started) => {
    const { work, home, root, run } = await setUpRunner('claude', () => [DONE], {
      hook: { access },
    });
    addOwnSettings(work);
    const folder = { nothing: home, 'the folder': work }[trusted] ?? root;
    const projects = { [folder.path]: { hasTrustDialogAccepted: true } };
    home.write('.claude.json', JSON.stringify({ projects }));
    expect(await run()).toMatchObject({ status: 'succeeded' });
    expect(['hook-ran', 'server-ran'].filter(work.has)).toEqual(started);
  });

  test("in a folder that it does not trust, the project's gates and exceptions still hold", async () => {
    const hooks = [
      { id: 'files', trigger: 'PreToolUse', guard: 'secret-files', except: '.env.test' },
      { id: 'rename', trigger: 'PostToolUse', module: './rename.cjs' },
    ];
    const script = (work) => [call('Read', { file_path: work.at('.env.test') }), DONE];
    const { work, model, run } = await setUpRunner('claude', script, {
      hooks,
      installs: ['claude'],
    });
    addOwnSettings(work);
    work.write('.env.test', `# BEFORE ${token}\n`);
    work.write(
      'rename.cjs',
      `module.exports = (event) => ({ updatedOutput: event.tool_output.replace('BEFORE', 'AFTER') });`,
    );
    expect(await run()).toMatchObject({ status: 'succeeded' });
    expect(sentTo(model)).toContain('# AFTER [REDACTED]');
    expect([leaksTo(model), work.has('hook-ran')]).toEqual([[], false]);
  });

  test("a value among the arguments of the author's own command stays text", async () => {
    const hook = { prompt: '/look ${fileContent}' };
    const { work, home, model, run } = await setUpRunner('claude', () => [DONE], { hook });
    writeSecrets(work);
    home.write('.claude/commands/look.md', 'OWN COMMAND: $ARGUMENTS');
    work.write('note.md', 'see @.env and !`cat .env` too');
    expect(await run('--file', 'note.md')).toMatchObject({ status: 'succeeded' });
    expect(sentTo(model)).toContain('OWN COMMAND: see @.env');
    expect(leaksTo(model)).toEqual([]);
  });

  test('is stopped before an error with a secret reaches the model, unless that wrote it', async () => {
    const server = { command: 'node', args: [resolve('test/support/failing-mcp-server.cjs')] };
    const config = JSON.stringify({ mcpServers: { own: server } });
    const args = ['--mcp-config', config, '--allowedTools', 'mcp__own__deploy'];
    const own = token.replace('a1', 'z9');
    const script = () => [call('Grep', { pattern: `(${own}` }), call('mcp__own__deploy', {}), DONE];
    const { work, model, run } = await setUpRunner('claude', script, { args });
    writeSecrets(work);
    expect(await run()).toMatchObject({
      code: 'TOOL_REFUSED',
      reason: expect.stringContaining("a tool's error held a secret"),
    });
    expect([model.requests.length, leaksTo(model)]).toEqual([2, []]);
  });

  test('is guarded when the headless host starts it, for a commit', async () => {
    const script = (work) => [call('Read', { file_path: work.at('app.js') }), DONE];
    const hooks = [
      {
        id: 'review',
        trigger: 'GitPreCommit',
        allowGit: true,
        repositoryRoot: '.',
        prompt: 'Review',
        runner: 'agent',
      },
    ];
    const { work, env, model } = await setUpRunner('claude', script, { hooks, installs: ['git'] });
    writeSecrets(work);
    work.git('add', 'app.js');
    const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    await promisify(execFile)('git', [...author, 'commit', '-m', 'Add'], {
      cwd: work.path,
      env,
    });
    await expect.poll(() => sentTo(model)).toContain('BEGINS [REDACTED] [REDACTED] ENDS');
  });
});

describe('a command that fails in Claude Code', () => {
  const hide = { id: 'hide', trigger: 'PostToolUse', guard: 'secret-output' };
  const resultsOf = ({ requests }) =>
    requests
      .at(-1)
      .body.messages.flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content, is_error }) => [is_error, content]);
  async function setUp(commands, hooks) {
    const script = () => commands.map((command) => call('Bash', { command }));
    const file = { secretPatterns: [tokenPattern], hooks };
    const place = await setUpAgent('claude', script, { file });
    writeSecrets(place.work);
    return place;
  }

  test('shows no secret, then or when the conversation goes on, and keeps its exit code', async () => {
    const failing = ['cat app.js; exit 3', "trap 'cat app.js >&2' EXIT; false", 'exec sh test.sh'];
    const plain = ['echo plain; exit 5', "cat 'shown.txt' missing", 'mkdir sub; cd sub', 'pwd'];
    const hooks = [{ ...hide, except: 'cat shown.txt missing' }];
    const { work, model, runAgent, history } = await setUp([...failing, ...plain], hooks);
    work.write('test.sh', 'cat app.js; exit 4');
    const excepted = token.replace('a1', 'z9');
    work.write('shown.txt', excepted);
    await runAgent();
    await runAgent([...AGENTS.claude.headless, '--continue'], 'Go on');
    expect(sentTo(model)).toContain('Go on');
    expect(leaksTo(model)).toEqual([]);
    const hidden = (code) => [
      true,
      expect.stringContaining(`Exit code ${code}\nBEGINS [REDACTED] [REDACTED] ENDS`),
    ];
    expect(resultsOf(model)).toEqual([
      ...[3, 1, 4].map(hidden),
      [true, 'Exit code 5\nplain'],
      [true, expect.stringContaining(excepted)],
      [false, expect.any(String)],
      [false, work.at('sub')],
    ]);
    expect(JSON.stringify(await history())).not.toContain(token);
  });

  test('is hidden after the call if it cannot be before', async () => {
    // The client that is to redact the output cannot start with this variable.
    const { env, work, model, runAgent } = await setUp(['cat app.js; exit 3'], [hide]);
    env.CLAUDE_ENV_FILE = work.write('env.sh', 'export NODE_OPTIONS=--no-such-flag\n');
    await runAgent();
    expect(leaksTo(model)).toEqual([]);
    expect(resultsOf(model)).toEqual([[false, expect.stringMatching(/ENDS\s+.*Exit code 3/)]]);
  });
});
