import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { storePage, withoutRelativeLinks } from '../../scripts/store-page';

test("the extension's page has the README's first hook and limits, and no link or picture that would be dead", () => {
  const page = storePage(readFileSync('README.md', 'utf8'));
  expect(page.match(/^## .*/gm)).toEqual([
    '## Your first hook',
    '## Limits',
    '## Speed',
    '## Manual',
  ]);
  expect(page).toContain('"trigger": "FileSave"');
  expect(page).not.toMatch(/\]\((?!https:)|!\[/);
});

test("the packaged changelog keeps its links' words, and has no link that would be dead", () => {
  expect(withoutRelativeLinks('[Two\nlines](docs/a.md#b), [web](https://a.example)')).toBe(
    'Two\nlines, [web](https://a.example)',
  );
  expect(withoutRelativeLinks(readFileSync('CHANGELOG.md', 'utf8'))).not.toMatch(/\]\((?!https:)/);
  expect(manifest.files.filter((path) => path.includes('CHANGELOG'))).toEqual([
    'dist/CHANGELOG.md',
  ]);
  expect(manifest.scripts.package).toContain('--changelog-path dist/CHANGELOG.md');
});
