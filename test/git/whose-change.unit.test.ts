import { expect, test } from 'vitest';
import { joinEdit } from '../../src/git/aside/join-edit';
import { isLayoutOnly } from '../../src/base/layout';
import { isSameChange } from '../../src/git/aside/whose-change';
import { allowsEmpty } from '../../src/git/empty-commit';

const bytes = (text) => Buffer.from(text);

test.each([
  ['f( "a" )', "f('a');\n", true],
  ['a + b', 'a - b', false],
  ['let a', 'const a', false],
])('%j to %j changes only the layout: %s', (staged, changed, expected) => {
  expect(isLayoutOnly(bytes(staged), bytes(changed))).toBe(expected);
});

test.each([
  ['another time stamp', 'at 10:59\nx = 1\n', 'at 11:00\nx = 1\n', true],
  ['a number that only one run saw changed', 'at 11:00\nx = 2\n', 'at 11:00\nx = 1\n', false],
  ['a number in a line that both have tidied', 'at 09:00\nx = 2;\n', 'at 09:00\nx = 1;\n', false],
  ['other words', 'at noon\nx = 1\n', 'at dusk\nx = 1\n', false],
])('two runs that differ by %s', (_name, first, second, expected) => {
  expect(isSameChange(bytes('at 09:00\nx = 1\n'), bytes(first), bytes(second))).toBe(expected);
});

test.each([
  ['a\nb\n', 'a\nc\n', 'a\nb\nc\n'],
  ['a\nb\n', 'a\nb\nc\n', 'a\nb\nc\n'],
  ['a\nb', 'a\nc\n', undefined],
])('%j and %j, both added to the end, give %j', (older, newer, expected) => {
  const [base, ...sides] = ['a\n', older, newer].map((it) => ({
    bytes: bytes(it),
    mode: 0,
  }));
  expect(joinEdit(base, ...sides)?.bytes.toString()).toBe(expected);
});

test.each([
  ['git -c a=b commit --amend --no-edit', true],
  ['git commit --amen', true],
  ['git commit -m x --allow-empty', true],
  ['git merge side', true],
  ['git commit --allow-empty-message', false],
  ['git commit -am --amend', false],
  ['git commit -- --amend', false],
  ['git commit -m merge', false],
])('%s may be empty: %s', (line, expected) => {
  expect(allowsEmpty(line.split(' '))).toBe(expected);
});
