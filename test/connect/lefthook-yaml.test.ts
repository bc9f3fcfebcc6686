// @module-tag posix
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { callsList } from '../../src/connect/install/git-callers';
import { lefthookFile } from '../../src/connect/install/lefthook-file';
import { apply, revert } from '../../src/connect/install/reversible';
import { cli } from '../support/cli';
import { scratch } from '../support/scratch';

const FILE = 'lefthook-local.yml';
const RUN =
  'f="$(git rev-parse --git-common-dir)/agent-hooks-pre-commit"; [ ! -f "$f" ] || sh "$f"';
const ENTRY = `agent-hooks: { run: '${RUN}' }`;

function lefthookPlace(text: string) {
  const place = scratch();
  const { work, state } = place;
  work.init().write('.git/hooks/pre-commit', '#!/bin/sh\ncall_lefthook run "pre-commit"\n');
  work.write(FILE, text);
  const caller = lefthookFile(work.at(FILE), ['pre-commit']);
  return {
    ...place,
    install: () => apply(caller, state.path),
    uninstall: () => revert(caller, state.path),
  };
}

const dataOf = (text) =>
  JSON.parse(JSON.stringify(parseAllDocuments(text, { merge: true })[0]?.toJS() ?? {}));

/** Installs, checks that only our command was added, uninstalls, and returns the installed text. */
async function expectRoundTrip(text: string) {
  const { work, install, uninstall } = lefthookPlace(text);
  expect([await install(), await install()]).toEqual([true, false]);
  const installed = work.read(FILE);
  const wanted = dataOf(text);
  ((wanted['pre-commit'] ??= {}).commands ??= {})['agent-hooks'] = { run: RUN };
  expect(dataOf(installed)).toEqual(wanted);
  expect(callsList('pre-commit', installed)).toBe(true);
  if (text.includes('\r\n')) expect(installed).not.toMatch(/(?<!\r)\n/);
  for (const comment of text.match(/# \w+/g) ?? []) expect(installed).toContain(comment);
  await uninstall();
  expect([work.has(FILE), work.read(FILE)]).toEqual([true, text]);
  return installed;
}

describe('lefthook’s file keeps every character of the user’s', () => {
  test.each(
    Object.entries({
      'only comments': '# Nothing yet\n',
      'another hook': 'pre-push:\n    commands:\n        a:   { run: a }   # Odd\n\n# Last\n',
      commands:
        '---\npre-commit:   # Hook\n   commands:\n\n      # Mine\n      a:\n         run: |\n           a\n',
      jobs: 'pre-commit:\n  parallel: true\n  jobs:\n  - run: a # Mine\n',
      'an empty section': 'pre-commit: # Later\npre-push:\n  skip: true\n',
      'empty commands': 'pre-commit:\n  commands:\n  parallel: true\n',
      'quoted keys': `"pre-commit":\n  'commands':\n    "a": { run: a }\n`,
      'an indented file': '  colors: false\n',
      'CRLF and a mark': '\uFEFFpre-commit:\r\n  commands:\r\n    a:\r\n      run: a # Mine\r\n',
      'a mark before another key': '\uFEFFcolors: false\n',
      'flow commands': 'pre-commit:\n    commands: {a: {run: a}} # Mine\n',
      'empty flow commands': 'pre-commit:\n    commands: {}\n',
      'a flow section': 'pre-commit: { parallel: true }\n',
      JSON: '{\n  "colors": false\n}\n',
      'anchors elsewhere': 'x: &x\n    a: { run: a }\npre-commit:\n    commands:\n        <<: *x\n',
      'a look-alike in a string': 'x: |\n  pre-commit:\n    commands:\n',
      'a second document': 'colors: false\n---\nother: 1\n',
    }),
  )('with %s', async (_name, text) => {
    const installed = await expectRoundTrip(text);
    // Without the memo, or after an edit, our lines are found by parsing.
    const { work, uninstall } = lefthookPlace(installed);
    await uninstall();
    expect(work.read(FILE)).toBe(text);
  });
});

test.each(
  Object.entries({
    'an empty file': '',
    'no last line end': 'pre-commit:',
    'a null section': 'pre-commit: ~ # Later\n',
    'an end marker': '# Mine\ncolors: false\n...\n',
    'a section that is an alias':
      'pre-push: &x # Mine\r\n  commands:\r\n    a: { run: a }\r\npre-commit: *x\r\n',
    'a section that an alias shares':
      'pre-commit: &x\n  commands:\n    a: { run: a } # Mine\npre-push: *x\n',
    'commands that an alias shares':
      'pre-commit:\n  commands: &x\n    a: { run: a }\npre-push:\n  commands:\n    <<: *x\n',
    'commands that are an alias': 'x: &x\n  a: { run: a }\npre-commit:\n  commands: *x # Mine\n',
    'commands that are merged in':
      'x: &x\n  commands:\n    a: { run: a }\npre-commit:\n  <<: *x # Mine\n',
  }),
)('with %s, comments and meaning are kept, and uninstall restores', async (_name, text) => {
  const { work, uninstall } = lefthookPlace(await expectRoundTrip(text));
  await uninstall();
  expect(work.read(FILE)).not.toContain('agent-hooks');
  expect(dataOf(work.read(FILE))['pre-commit']?.commands ?? {}).toEqual(
    dataOf(text)['pre-commit']?.commands ?? {},
  );
});

test.each([
  [
    'a command joined our section',
    `pre-commit: # agent-hooks\n  commands: # agent-hooks\n    ${ENTRY} # agent-hooks\n    a: { run: a }\n`,
    'pre-commit: # agent-hooks\n  commands: # agent-hooks\n    a: { run: a }\n',
  ],
  [
    'a formatter rewrote our command',
    `pre-commit:\n  commands:\n    agent-hooks:\n      run: ${JSON.stringify(RUN)}\n    # Mine\n    a: { run: a }\n`,
    'pre-commit:\n  commands:\n    # Mine\n    a: { run: a }\n',
  ],
  [
    'version 0.1.0 repeated a key',
    `pre-commit:\n  commands: # agent-hooks\n    ${ENTRY} # agent-hooks\n  commands: {}\n`,
    'pre-commit:\n  commands: {}\n',
  ],
])('uninstall takes only our lines after %s', async (_name, text, rest) => {
  const { work, uninstall } = lefthookPlace(text);
  await uninstall();
  expect(work.read(FILE)).toBe(rest);
});

test.each([
  ['pre-commit:\n  commands: [\n', /line 3/],
  ['pre-commit:\n\tcommands:\n', /Tabs.*line 2/],
  ['pre-commit:\npre-commit:\n', /must be unique/],
  ['pre-commit: *nowhere\n', /nowhere/],
  ['pre-commit:\n  commands:\n    - run: a\n', /must each be a mapping/],
  ['just words\n', /must each be a mapping/],
  ['pre-commit:\n  commands:\n    agent-hooks: { run: mine }\n', /Another command is named/],
  ['pre-commit: ~\n---\nother: 1\n', /Add this under/],
])('%j is refused with its cause, and left alone', async (text, cause) => {
  const { work, install } = lefthookPlace(text);
  await expect(install()).rejects.toThrow(cause);
  expect(work.read(FILE)).toBe(text);
});

test('the CLI names a broken file, and connects nothing', async () => {
  const place = lefthookPlace('pre-commit: [\n');
  expect(await cli(place, ['install', 'git'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/INSTALL_FAILED .*lefthook-local\.yml: .*line 2.*try again/),
  });
  expect(place.work.has('.git/agent-hooks-pre-commit')).toBe(false);
});

test.each(['dispatch', 'extension', 'index', 'run-attempt.code'])(
  '%s.js holds no YAML parser',
  (name) => {
    const { sources } = JSON.parse(readFileSync(`dist/${name}.js.map`, 'utf8'));
    expect(sources.filter((source) => source.includes('node_modules/yaml/'))).toEqual([]);
  },
);
