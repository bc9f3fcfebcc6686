// Plays Claude Code's part in a turn, with its captured payloads and a real shell.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { undo } from '../../src/changes/undo/undo';
import { reviewOf } from '../../src/changes/turns/turn-review';
import { Store } from '../../src/changes/store/store';
import { findTurn, listTurns } from '../../src/changes/turns/read-turns';

const GIT_USER = {
  GIT_AUTHOR_NAME: 'Agent',
  GIT_AUTHOR_EMAIL: 'agent@example.com',
  GIT_COMMITTER_NAME: 'Agent',
  GIT_COMMITTER_EMAIL: 'agent@example.com',
};

/** For a `dispatchPlace`. `fields` go into each payload. */
export function agentIn(place, fields = {}) {
  const { work, home, dispatch } = place;
  const own = { session_id: randomUUID(), cwd: work.path, ...fields };
  const send = (name, changes?) => dispatch('claude', name, { ...own, ...changes });
  const env = { PATH: process.env.PATH, HOME: home.path, ...GIT_USER };
  const shell = (command) => promisify(execFile)('sh', ['-c', command], { cwd: own.cwd, env });

  /** Reports a call, and gives the answer and a function that reports its end. */
  async function begin(tool_name, tool_input) {
    const call = { tool_name, tool_input, tool_use_id: randomUUID() };
    const answer = await send('PreToolUse', call);
    return { answer, end: () => send('PostToolUse', call) };
  }
  async function call(tool, input, act) {
    const { answer, end } = await begin(tool, input);
    if (answer?.hookSpecificOutput?.permissionDecision === 'deny') return answer;
    await act();
    return end();
  }
  return {
    session: own.session_id,
    begin,
    shell,
    prompt: (prompt) => send('UserPromptSubmit', { prompt }),
    stop: () => send('Stop'),
    bash: (command) => call('Bash', { command }, () => shell(command)),
    write: (name, content) =>
      call('Write', { file_path: work.at(name), content }, () => work.write(name, content)),
  };
}

/** What the place's state folder holds of turns. */
export function keptTurns({ work, state }) {
  const store = Store.of(state.at('agent-hooks'), work.path);
  const all = (filter?) => listTurns(store, work.path, filter);
  return {
    store,
    all,
    last: async () => findTurn(store, work.path, (await all()).at(-1).id),
    undo: (id, request?) => undo(reviewOf(store, work.path, id), { direction: 'undo', ...request }),
  };
}
