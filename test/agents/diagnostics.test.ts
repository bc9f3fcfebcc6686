// Real Claude Code and the packaged extension in code-server, together where only loopback exists.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { socketAddress } from '../../src/connect/socket/address';
import { inWorkbench } from '../browser/workbench';
import { cli } from '../support/cli';
import { startModelServer } from '../support/model-server';
import { AGENTS, BASE_ENV } from './agents';

const { claude } = AGENTS;
/** TypeScript's server starts with the first edit, which takes long on a busy machine. */
const hookOn = (trigger) => ({
  id: trigger,
  trigger,
  additionalContext: '${diagnostics}',
  timeoutMs: 150_000,
});
const CART = `export const old: string = 1;
const price = 5;
export const total: number = price;
`;

function prepare(work) {
  work.init();
  work.write('tsconfig.json', '{ "compilerOptions": { "strict": true, "lib": ["es5"] } }');
  work.write('cart.ts', CART);
  work.write('notes.txt', 'Mine\n');
  work.writeHooks([hookOn('PostToolUse'), hookOn('Stop')]);
}

test("a type error from the editor's server reaches the model", { timeout: 400_000 }, () =>
  inWorkbench({ prepare }, async ({ page, work, place, open }) => {
    await open('notes.txt');
    const address = socketAddress({
      stateRoot: place.state.at('agent-hooks'),
      workspace: work.path,
    });
    await expect.poll(() => existsSync(address)).toBe(true);
    // The editor sees no change on the disk until its watcher has started.
    const seesChanges = () => {
      work.write('notes.txt', `Watched ${Date.now()}\n`);
      return page.locator('.view-line', { hasText: 'Watched' }).count();
    };
    await expect.poll(seesChanges, { interval: 1000, timeout: 60_000 }).toBe(1);

    const cart = work.at('cart.ts');
    const calls = [
      claude.read(cart),
      claude.replace(cart, 'export const old', '// Moved down\nexport const old'),
      claude.replace(cart, 'price = 5', 'price = [5]'),
      claude.shell('echo "export const flag: boolean = 0;" > flag.ts'),
      claude.shell('echo "export const flag: boolean = false;" > flag.ts'),
    ];
    const model = await startModelServer(...calls.map((call) => ({ calls: [call] })), {
      text: 'Finished',
    });
    expect((await cli(place, ['install', 'claude'])).code).toBe(0);
    const env = { ...BASE_ENV, HOME: place.home.path, ...claude.prepare(model.url) };
    const agent = spawn(claude.path, claude.headless, {
      cwd: work.path,
      env,
      stdio: ['pipe', 'ignore', 'inherit'],
    });
    onTestFinished(() => void agent.kill());
    agent.stdin.end('Do it');
    await once(agent, 'close');

    // Each request repeats the conversation, so these are the problems that each has added.
    const all = model.requests.map(
      ({ raw }) => raw.match(/(?:cart|flag)\.ts:\d+:\d+: [^\\"]+/g) ?? [],
    );
    const added = all.map((found, n) => [...new Set(found.slice(all[n - 1]?.length))]);
    const total = "cart.ts:4:14: error: Type 'number[]' is not assignable to type 'number'. (ts)";
    const flag = "flag.ts:1:14: error: Type 'number' is not assignable to type 'boolean'. (ts)";
    expect(added).toEqual([[], [], [], [total], [flag], [], [total]]);

    expect(await page.locator('.tab .label-name').allInnerTexts()).toEqual(['notes.txt']);
    expect(await page.locator('.editor-instance .monaco-editor.focused').count()).toBe(1);
  }),
);
