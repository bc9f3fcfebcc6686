// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace, told } from '../support/dispatch';
import { gitPlace } from '../support/git-gates';
import { agentIn, keptTurns } from '../support/turns';

const OFF = { keepTurns: false };

/** Whether a turn that is played now is kept. */
async function keepsTurn(place) {
  const agent = agentIn(place);
  await agent.prompt('Write');
  await agent.write('a.txt', agent.session);
  await agent.stop();
  return (await keptTurns(place).all({ session: agent.session })).length > 0;
}

async function findingOn(place) {
  return (await cli(place, ['doctor', '--json'])).json().find(({ subject }) => subject === 'turns');
}

test('a valid file switches turns off, and the global one for every folder', async () => {
  const place = dispatchPlace(OFF);
  const { work, home } = place;
  expect(await keepsTurn(place)).toBe(false);
  work.writeHooks({ ...OFF, unknown: 1 });
  expect(await keepsTurn(place)).toBe(true);
  work.writeHooks({ keepTurns: true });
  home.writeHooks(OFF);
  expect(await keepsTurn(place)).toBe(false);
});

test('a turn that switches them off ends there, and can be undone', async () => {
  const place = dispatchPlace();
  const agent = agentIn(place);
  await agent.prompt('Write');
  const { end } = await agent.begin('Bash', { command: 'make' });
  await agent.shell('echo made > made.txt');
  place.home.writeHooks(OFF);
  await end();
  expect(await keptTurns(place).last()).toMatchObject({
    state: 'interrupted',
    changedFiles: [place.work.at('made.txt')],
  });
});

test('what git brings waits for approval', async () => {
  const place = gitPlace([]);
  const { work, root } = place;
  const commitAll = (folder) => {
    folder.git('add', '--all');
    folder.git('commit', '--quiet', '--allow-empty', '--message', 'Change');
  };
  commitAll(work);
  root.git('clone', '--quiet', work.path, 'clone');
  const clone = root.child('clone');
  clone.writeHooks(OFF);
  commitAll(clone);
  await cli(place, ['install', 'claude']);
  work.git('pull', '--quiet', clone.path);
  expect(await agentIn(place).prompt('Hello')).toEqual(told('keepTurns (new)'));
  expect(await keepsTurn(place)).toBe(true);
  expect(await findingOn(place)).toMatchObject({ status: 'ok' });
  expect((await cli(place, ['approve', 'keepTurns'])).stdout).toContain('"keepTurns": false');
  expect(await keepsTurn(place)).toBe(false);
});

test('the person’s own edit needs none', async () => {
  const place = gitPlace([]);
  expect(await keepsTurn(place)).toBe(true);
  place.work.writeHooks(OFF);
  expect(await keepsTurn(place)).toBe(false);
});

test('install, doctor and explain say whether turns are kept', async () => {
  const place = dispatchPlace();
  const install = async () => (await cli(place, ['install', 'claude'])).stdout;
  expect(await install()).toContain(`Each turn is kept in ${place.state.path}`);
  expect(await findingOn(place)).toMatchObject({
    status: 'ok',
    message: expect.stringContaining(place.state.path),
  });
  place.work.writeHooks(OFF);
  const why = `${place.work.at('.kiro/hooks.json')} has "keepTurns": false`;
  expect(await install()).toContain(why);
  expect((await findingOn(place)).message).toContain(why);
  expect((await cli(place, ['explain', 'Stop'])).stderr).toContain(why);
});
