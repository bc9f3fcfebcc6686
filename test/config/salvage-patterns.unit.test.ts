import { expect, test } from 'vitest';
import { salvagePatterns } from '../../src/config/salvage-patterns';

test.each([
  ['{ "secretPatterns": ["a[0-9]", "b\\\\d"], "hooks": [{ "id": "x" }', ['a[0-9]', 'b\\d']],
  ['{ "hooks": [{ "id": "x" ], "secretPatterns": ["a" "b",] }', ['a', 'b']],
  ['{ "secretPatterns": ["\\btok_\\d+"] }', ['\\btok_\\d+']],
  ["{ secret_patterns: ['a'] }", ['a']],
  ['{ "secretPaterns": "a", "name": "b" }', ['a']],
  ['{ "secretPatterns" ["a"] }', ['a']],
  ['{ "secretPatterns": ["a", \n "hooks": ["b"] }', ['a']],
  ['{ "secretPatterns": ["a,\n "b"] }', ['a', 'b']],
  ['{ "secretPatterns": [ // "a"\n /* "b" */ "", "http://c"] }', ['http://c']],
  ['{ "hooks": [{ "secretPatterns": ["a"] }] }', ['a']],
  ['{ "hooks": [{ "when": { "patterns": ["b"] } }] }', []],
])('%j has the patterns %j', (text, patterns) => {
  expect(salvagePatterns(Buffer.from(text))).toEqual(patterns);
});
