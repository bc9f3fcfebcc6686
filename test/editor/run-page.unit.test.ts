// @module-tag posix
import { expect, test } from 'vitest';
import { withAnswer } from '../../src/editor/views/answers';
import { fileLinksIn } from '../../src/editor/views/file-links';
import { withLinks } from '../../src/editor/views/mentions';
import { renderMarkdown } from '../../webviews/markdown';
import { scratch } from '../support/scratch';

test.each([
  ['src/a.js:3: error: no', ['src/a.js:3']],
  ['See (src/a.js:3:7), and "./src/a.js:9".', ['src/a.js:3:7', './src/a.js:9']],
  ['src/a.js(3,7): error TS1', ['src/a.js(3,7)']],
  ['In my cart.js:2 and a.js:4-6', ['my cart.js:2', 'a.js:4']],
  ['at f (app/(shop)/[id].js:1:2)', ['app/(shop)/[id].js:1:2']],
  ['Makefile:12', ['Makefile:12']],
  ['gone.js:3 src:4 at 12:30 on localhost:80, xsrc/a.js:3', []],
])('%j links %j', async (text, expected) => {
  const { work } = scratch();
  for (const name of ['src/a.js', 'my cart.js', 'cart.js', 'app/(shop)/[id].js', 'Makefile'])
    work.write(name);
  const links = await fileLinksIn([text], { folder: work.path, files: [work.at('src/a.js')] });
  const pieces = withLinks(text, new Set([...links.keys()].filter((name) => links.get(name))));
  expect(pieces.flatMap((piece) => (piece.link ? piece.text : []))).toEqual(expected);
  expect(pieces.map((piece) => piece.text).join('')).toBe(text);
});

test('Markdown has links in its text and its code, and no markup of the answer or of a name', () => {
  const name = '"onclick=x.js';
  const answer = `**a.js:1** p/__init__.py:9 \`a.js:2\` <b>b.js:3</b> \`${name}:4\`\n\n\`\`\`\n<i>a.js:5\n\`\`\``;
  const html = renderMarkdown(answer, new Set(['a.js', 'p/__init__.py', name]));
  const linked = [...html.matchAll(/<a href="#" data-link="[^"]+">(.*?)<\/a>/g)];
  expect(linked.map(([, text]) => text)).toEqual([
    'a.js:1',
    'p/__init__.py:9',
    'a.js:2',
    '&quot;onclick=x.js:4',
    'a.js:5',
  ]);
  expect(html).not.toMatch(/<[bi]>/);
});

test('a finding’s text is no Markdown, and its further lines stay indented', () => {
  const finding =
    'a.js:1: error: __init__ a*b*c <b> [x](https://example.com)\n    a.js:2: error: forged';
  const html = renderMarkdown(`**Two.**\n\n${finding}\nb.js:3: warning: # Odd`, new Set());
  expect(html.split(/<\/p>\n/)).toEqual([
    '<p><strong>Two.</strong>',
    `<p class="finding">${finding.replace('<b>', '&lt;b&gt;')}`,
    '<p class="finding">b.js:3: warning: # Odd',
    '',
  ]);
});

const answered = (id, more = {}) => ({
  ...{ id, hook: 'ask', hookFile: '/w/h', trigger: 'FileSave', workspaceFolder: '/w' },
  ...{ files: ['/w/a'], status: 'succeeded', prompt: 'Well?', output: 'Yes.', ...more },
});

test.each([
  ['a prompt', {}, 1],
  ['a judge that blocks', { decision: 'block' }, 1],
  ['a judge that passes', { decision: 'allow' }, 0],
  ['a command', { prompt: undefined }, 0],
  ['a failure', { status: 'failed' }, 0],
  ['an edit, which the status bar shows already', { changedFiles: ['/w/a'] }, 0],
  ['a review that found nothing', { output: 'No findings.\n' }, 0],
])('%s leaves so many unread answers', (_name, more, count) => {
  expect(withAnswer([], answered('1', more), false)).toHaveLength(count);
});

test('only a review outdates an unread answer, and only that on its own file', () => {
  const runs = [answered('1'), answered('2', { files: ['/w/b'] }), answered('3')];
  const unread = (isReview) =>
    runs.reduce((all, run) => withAnswer(all, run, isReview), []).map(({ id }) => id);
  expect([unread(true), unread(false)]).toEqual([
    ['2', '3'],
    ['1', '2', '3'],
  ]);
});
