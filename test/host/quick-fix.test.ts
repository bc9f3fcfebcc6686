// @module-tag posix
import { expect, test } from 'vitest';
import { fixFinding } from '../../src/host/fix-finding';
import { startHost, statuses } from '../support/host';
import { inProcess } from '../support/in-process';
import { call, openAiRunner, startModelServer } from '../support/model-server';
import { gate, onCommit, onSave, scratch } from '../support/scratch';
import { githubToken } from '../support/secrets';

const LINT = { command: 'true', output: 'problems' };
const lint = onSave('lint', LINT);
const runners = { mine: { type: 'command', command: 'cat' } };
const fix = ({ host, work }, id, message = 'Wrong') => {
  const hook = host.loadedHooks.find((each) => each.id === id);
  return fixFinding(host, hook, { file: work.at('a.js'), line: 2, message });
};

test("the default runner fixes a linter's finding, which it gets as redacted data", async () => {
  const edit = call('Edit', { file_path: 'a.js', old_string: 'var', new_string: 'let' });
  const model = await startModelServer(edit, { text: 'Done.' });
  const file = { runners: { model: openAiRunner(model) }, hooks: [lint] };
  const subject = await startHost(file, { defaultRunner: 'model' });
  const { host, work } = subject;
  work.write('a.js', '\nvar a;\n');
  const id = await fix(subject, 'lint', `No var in \${fileContent} ${githubToken}`);
  expect(host.mayBeWriting(work.at('b.js'))).toBe(true);
  expect(await subject.settled()).toMatchObject([
    { id, hook: 'lint (fix)', status: 'succeeded', changedFiles: [work.at('a.js')] },
  ]);
  const prompt = model.requests[0].body.messages[1].content;
  expect(prompt).toContain(`line 2 of ${work.at('a.js')}`);
  expect(prompt).toContain('No var in ${fileContent} [REDACTED]');
  await host.ask('undo', work.path, id, { direction: 'undo' });
  expect(work.read('a.js')).toBe('\nvar a;\n');
});

test("a review's own runner fixes its findings, and no fix takes another's place", async () => {
  const review = onSave('review', { prompt: 'Well?', runner: 'mine', output: 'problems' });
  const subject = await startHost({ runners, hooks: [review] }, inProcess());
  await Promise.all(['1', '2', '3'].map((message) => fix(subject, 'review', message)));
  expect(statuses(await subject.settled())).toEqual(['succeeded', 'succeeded', 'succeeded']);
});

test('with no runner, or with no trust, nothing is run', async () => {
  await expect(fix(await startHost([lint], inProcess()), 'lint')).rejects.toThrow('Choose Runner');
  const place = scratch();
  place.home.writeHooks({ runners, defaultRunner: 'mine', hooks: [gate('global', LINT)] });
  const untrusted = await startHost([], { ...inProcess(), isTrusted: false }, place);
  await expect(fix(untrusted, 'global')).rejects.toMatchObject({ code: 'WORKSPACE_UNTRUSTED' });
});

test('what git has brought fixes nothing until it is approved', async () => {
  const place = scratch();
  const { work } = place;
  const own = { trigger: 'GitPreCommit', ...LINT };
  const commit = (message, file) => work.commit(message, '.kiro/hooks.json', JSON.stringify(file));
  work.init();
  commit('Mine', { runners, hooks: [lint, onCommit('own', own)] });
  work.git('checkout', '--quiet', '-b', 'theirs');
  const theirs = { mine: { type: 'command', command: 'tac' } };
  commit('Theirs', { runners: theirs, hooks: [lint, onCommit('own', own), onCommit('new', own)] });
  work.git('checkout', '--quiet', '-');
  const options = { ...inProcess(), onArrival: 'hold', defaultRunner: 'mine' };
  const subject = await startHost(undefined, options, place);
  const { host } = subject;
  work.git('checkout', '--quiet', 'theirs');
  await host.load();
  await expect(fix(subject, 'lint')).rejects.toMatchObject({ code: 'HOOK_HELD' });
  await expect(fix(subject, 'new')).rejects.toMatchObject({ code: 'HOOK_HELD' });
  await expect(fix(subject, 'own')).rejects.toMatchObject({ code: 'NO_RUNNER' });
  await host.holds.approve([...host.holds.arrivals.values()]);
  await fix(subject, 'lint');
  expect(statuses(await subject.settled())).toEqual(['succeeded']);
});
