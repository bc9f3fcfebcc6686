import { expect, test } from 'vitest';
import { guessPolicies } from '../../src/gates/policies';

const guessed = (text) => guessPolicies(Buffer.from(`{ "hooks": [{ ${text}`));

test.each([
  ['"trigger": "pre-commit"', 'GitPreCommit'],
  ['"trigger": "git.pre.commit"', 'GitPreCommit'],
  ['"trigger" "commit-msg"', 'GitCommitMessage'],
  ["trigger: 'pre-push'", 'GitPrePush'],
  ['"trigger":\n  "pre-push', 'GitPrePush'],
  ['"on": "pre-push"', 'GitPrePush'],
  ['"trigger": ["GitCommitMessage"]', 'GitCommitMessage'],
])('a broken file with %j may guard %s, and nothing else', (text, trigger) => {
  expect(guessed(text)).toEqual({ [trigger]: 'block' });
});

test.each([
  '"trigger": "GitCommit", "command": "echo ${commitMessage}"',
  '"trigger": "GitCommit", "message": "x"',
  '"id": "pre-commit", "trigger": "FileSave"',
  '"id": "GitPrePush", "name": "commit-msg"',
  '"id": "git-commit-message"',
  '"command": "git commit --message x && pre-commit run"',
  '"command": ["pre-commit", "run", "--hook-stage", "pre-push"]',
  '"files": ".husky/pre-push", "env": { "STAGE": "pre-commit" }',
])('a broken file with %j guards nothing', (text) => {
  expect(guessed(text)).toEqual({});
});
