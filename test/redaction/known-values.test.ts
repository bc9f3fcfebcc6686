// @module-tag posix
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KnownValues } from '../../src/redaction/known-values';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { cli } from '../support/cli';
import { startHost } from '../support/host';
import { bash, manual, scratch } from '../support/scratch';
import { generated, inPieces } from '../support/secrets';
import { search } from '../support/search';

const knowing = (...values) => new Redactor({ patterns: [], builtIn: true }, new Re2(), values);
const base64 = (text) => Buffer.from(text).toString('base64');
const [first, second, third] = [generated(12), generated(13), generated(14)];

test('only long or unusual values of secret names are learned', () => {
  const env = {
    DB_PASSWORD: first,
    npm_config_authToken: second,
    DATABASE_URL: `postgres://app:${third}@db/app`,
    PORT: '8080',
    BUILD_ID: generated(20),
    POSTGRES_PASSWORD: 'postgres',
    JWT_SECRET: 'development',
    SHORT_TOKEN: generated(7),
    PWD: `/${generated(20)}`,
    SSH_AUTH_SOCK: `/tmp/ssh-${generated(12)}/agent.1`,
    GOOGLE_APPLICATION_CREDENTIALS: '/home/dev/key2.json',
    API_KEY: '${OTHER_API_KEY}',
  };
  expect(new KnownValues().learn([env], [])).toEqual([first, second, third]);
});

test('.env files are read in their usual spellings, but no template, folder or pipe', () => {
  const { work } = scratch();
  work.write('.env', `\ufeffexport A_TOKEN="${first}" # one\r\nB_SECRET = ${second} # two\r\n`);
  work.write('.env.local', `SIGNING_KEY='${third}\n${third}'\n`);
  work.write('.env.example', `A_TOKEN=${generated(20)}\n`);
  work.child('.env.d').write('a', '');
  if (process.platform !== 'win32') execFileSync('mkfifo', [work.at('.env.pipe')]);
  const known = new KnownValues().learn([], [work.path, work.at('missing')]);
  expect(known).toEqual([first, second, `${third}\n${third}`]);
});

test('those of subfolders count too, but not those of dependencies', () => {
  const { work } = scratch();
  work.write('packages/api/.env', `A_TOKEN=${first}`);
  work.write('node_modules/left/.env', `A_TOKEN=${second}`);
  expect(new KnownValues().learn([], [work.path])).toEqual([first]);
});

test('a value is hidden bare, in JSON, URL-encoded and in base64', () => {
  const value = `${first}/ "é&!${second}`;
  const forms = [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value),
    new URLSearchParams({ v: value }).toString().slice(2),
    base64(value),
    base64(`${value}\n`),
    Buffer.from(value).toString('base64url'),
  ];
  for (const form of forms) expect(inPieces(knowing(value), `<${form}>`, [1])).toBe('<[REDACTED]>');
});

test('it is hidden anywhere in a longer base64 text, however that is wrapped and cut', () => {
  const value = generated(40);
  const redactor = knowing(value, first);
  const cases = [
    fc.nat(130),
    fc.constantFrom('', '\n', '\r\n'),
    fc.integer({ min: 1, max: 30 }),
  ] as const;
  fc.assert(
    fc.property(...cases, (lead, lineBreak, size) => {
      const encoded = base64(`${'-'.repeat(lead)}${value}${'-'.repeat(20)}`);
      const safe = redactor.redact(encoded.replace(/.{76}/g, `$&${lineBreak}`));
      const [before, after, more] = safe.replace(/\s/g, '').split('[REDACTED]');
      expect([before.length, more]).toEqual([Math.ceil((lead * 4) / 3), undefined]);
      expect(after.length).toBeLessThanOrEqual(encoded.length - Math.floor(((lead + 40) * 4) / 3));
      expect(inPieces(redactor, encoded.replace(/.{76}/g, `$&${lineBreak}`), [size])).toBe(safe);
    }),
    search(300),
  );
});

test("a run hides the values of the environment, of the hook's env and of .env, and stores none", async () => {
  const place = scratch();
  const command = 'echo $A_TOKEN $B_SECRET $PORT; cut -d= -f2 .env; echo $A_TOKEN | base64';
  place.work.writeHooks([manual('it', { command, env: { B_SECRET: second, PORT: '8080' } })]);
  place.work.write('.env', `DB_PASSWORD=${third}\n`);
  const { stdout } = await cli(place, ['run', 'it'], { env: { A_TOKEN: first } });
  expect(stdout.replace(/^.*\| /gm, '')).toContain(
    '[REDACTED] [REDACTED] 8080\n[REDACTED]\n[REDACTED]\n',
  );
  const stored = readdirSync(place.state.path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  expect(stored.join()).toContain('[REDACTED]');
  expect(stored.join()).not.toMatch(new RegExp(`${first}|${third}`));
});

test("an edit of .env holds for the next call, also in the record of the call's arguments", async () => {
  const { emit, work, settled } = await startHost([
    { id: 'gate', trigger: 'PreToolUse', command: 'true' },
  ]);
  for (const value of [first, second]) {
    work.write('.env', `DB_PASSWORD=${value}\n`);
    await emit(bash(`login ${value}`));
  }
  const commands = (await settled()).map((run) => run.toolInput.command);
  expect(commands).toEqual(['login [REDACTED]', 'login [REDACTED]']);
});

test('switching the built-in patterns off switches these off too', () => {
  expect(knowing(first).withSecrets({ patterns: [], builtIn: false }).redact(first)).toBe(first);
});
