// The extension's page in a marketplace and in the editor. It is shown without the repository, so no relative link works there.
import { readFileSync, writeFileSync } from 'node:fs';

const MANUAL = `## Manual

Run **Agent Hooks: Create Hook**, or open the walkthrough from VS Code's Welcome page. The hook file explains each key as you
type it. The full manual is in the \`docs\` folder of the source.
`;

export const withoutRelativeLinks = (page: string): string =>
  page.replace(/\[([^\]]+)\]\((?!https:)[^)]*\)/g, '$1');

export function storePage(readme: string): string {
  return withoutRelativeLinks(
    readme
      .replace(/^## Install\n[^]*?(?=^## )/m, '')
      .replace(/^## Manual\n[^]*/m, MANUAL)
      .replace(/^!\[.*\n\n/gm, ''),
  );
}

if (process.argv[1]?.endsWith('store-page.ts'))
  writeFileSync('dist/README.md', storePage(readFileSync('README.md', 'utf8')));
