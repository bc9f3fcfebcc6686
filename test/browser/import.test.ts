import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { inWorkbench } from './workbench';

function prepare(work) {
  work.init().git('config', 'core.hooksPath', '.husky/_');
  work.write('.husky/pre-commit', 'npm test\n');
  work.write('package.json', '{ "devDependencies": { "prettier": "3", "eslint": "9" } }');
  work.write('eslint.config.mjs', 'export default [];\n');
}

test(
  "Create Hook offers the project's tools, and an import switches husky off once that is confirmed",
  { timeout: 180_000 },
  () =>
    inWorkbench({ prepare }, async ({ page, work, command, pick, notices, dialog, webview }) => {
      const ids = () => parse(work.read('.kiro/hooks.json'))?.hooks.map(({ id }) => id);
      await command('Agent Hooks: Create Hook');
      await page.locator('.quick-input-list', { hasText: 'Prettier, ESLint' }).waitFor();
      await pick('Check on save');
      await expect.poll(ids).toEqual(['prettier-eslint-on-save', 'prettier-on-save']);
      await webview('.editor h1');

      await command('Agent Hooks: Import Hooks');
      await notices().getByRole('button', { name: 'Switch Off the Originals' }).click();
      await dialog().filter({ hasText: 'no longer husky' }).waitFor();
      expect(work.read('.git/config')).toContain('.husky');
      await dialog().getByRole('button', { name: 'Switch Off' }).click();
      await notices().filter({ hasText: 'The originals are switched off' }).waitFor();
      expect(work.read('.git/config')).not.toContain('.husky');
      expect(work.read('.git/hooks/pre-commit')).toContain('agent-hooks');
    }),
);
