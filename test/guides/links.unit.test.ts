import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const PAGES = readdirSync('docs', { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^ *```[^]*?^ *```$/gm, '');

/** As GitHub names them. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.+)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g), (link) => ({
    page,
    target: link[1] ? join(dirname(page), link[1]) : page,
    anchor: link[2],
  }));

test('every relative link in the manual leads to a file, and to a heading that it has', () => {
  const links = ['README.md', ...PAGES].flatMap(linksOf);
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(broken).toEqual([]);
});
