import { expect, test } from 'vitest';
import { judgeCall } from '../../src/guards/judge';
import { readCall } from '../../src/shell/read-call';

/** A call is a shell line, or a tool's name and input. It is only judged, and never run. */
export function judgeIn(work, state, hookFiles: string[] = []) {
  const place = { root: work.path, hookFiles, stateRoot: state.path };
  const judge = (guard, call, except = []) => {
    const [tool_name, tool_input] = typeof call === 'string' ? ['Bash', { command: call }] : call;
    return judgeCall(guard, readCall({ tool_name, tool_input, cwd: work.path }), {
      ...place,
      except,
    });
  };
  const decide = async (guard, call, except?) => {
    const answer = await judge(guard, call, except);
    return answer ? (answer.isCertain ? 'block' : 'ask') : 'pass';
  };
  return { judge, decide };
}

/** A test for each decision, over its lines, in a project of its own. */
export function checkLines(project, guard, expected: Record<string, string>) {
  test.each(Object.entries(expected))('%s', async (decision, text) => {
    const { decide } = project();
    const wrong = [];
    for (const line of text.trim().split(/\n\s*/)) {
      const given = await decide(guard, line);
      if (given !== decision) wrong.push(`${given}: ${line}`);
    }
    expect(wrong).toEqual([]);
  });
}
