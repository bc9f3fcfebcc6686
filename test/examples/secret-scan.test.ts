// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { example } from '../support/example';
import { startHost } from '../support/host';
import { toolCall } from '../support/scratch';
import { generated, privateKey } from '../support/secrets';

const password = generated(14);

test('a commit is refused for the secrets that it adds, each named by file and line', async () => {
  const place = example('secret-scan');
  const { work } = place;
  work.init().git('add', work.write('old.ini', `password = ${generated(15)}\n`));
  work.git('commit', '-m', 'Old');
  work.write('old.ini', `password = ${generated(15)}\nname = task-management-dashboard-v2\n`);
  work.write('fixture.js', `const token = '${generated(30)}'; // secret-scan: allow\n`);
  work.git('add', '.');
  expect((await cli(place, ['check'])).code).toBe(0);

  work.write('.gitattributes', '*.pem -diff\n');
  work.write('my app.yml', `db:\n  password: ${password}\n`);
  work.write('id.pem', privateKey);
  work.git('add', '.');
  const { code, stdout, stderr } = await cli(place, ['check']);
  expect(code).toBe(1);
  expect(stdout + stderr).toContain('my app.yml:2: +  password: [REDACTED]');
  expect(stdout + stderr).toContain('id.pem:1:');
  expect(stdout + stderr).not.toMatch(new RegExp(`${password}|old\\.ini|id\\.pem:2`));
});

test('"check --all-files" finds a secret that was committed earlier', async () => {
  const place = example('secret-scan');
  place.work.init().git('add', place.work.write('a.ini', `\npassword = ${password}\n`));
  place.work.git('commit', '-m', 'Old');
  const { code, stdout, stderr } = await cli(place, ['check', '--all-files']);
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('a.ini:2:')]);
});

test('an agent may not copy the value of .env into the code, but may write .env', async () => {
  const place = example('secret-scan');
  place.work.write('.env', `DB_PASSWORD=${password}\n`);
  const { emit } = await startHost(undefined, {}, place);
  const edit = (new_string) =>
    emit(toolCall('Edit', { file_path: 'db.js', old_string: 'x', new_string }));
  expect(await edit(`connect('app', '${password}')`)).toMatchObject({
    decision: 'block',
    reason: expect.stringContaining("db.js: +connect('app', '[REDACTED]"),
  });
  expect(await edit('const password = await ask()')).toEqual({});
  const content = `API_TOKEN=${generated(30)}`;
  expect(await emit(toolCall('Write', { file_path: '.env', content }))).toEqual({});
});
