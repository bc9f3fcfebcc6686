// Runs inside the editor's extension host, and reports through files.
import { appendFileSync } from 'node:fs';
import Mocha from 'mocha';
import { defineCommands } from './commands';
import { defineDiagnostics } from './diagnostics';
import { defineHeld } from './held';
import { defineModels } from './models';
import { defineReview } from './review';
import { defineProblems } from './problems';
import { defineTriggers } from './triggers';
import { defineTrusted } from './trusted';
import { defineUntrusted } from './untrusted';
import { activated, paneText, root } from './workbench';

const SUITES = {
  trusted: {
    hooks: defineTrusted,
    models: defineModels,
    triggers: defineTriggers,
    commands: defineCommands,
    diagnostics: defineDiagnostics,
    review: defineReview,
    problems: defineProblems,
  },
  checkout: { 'held hooks': defineHeld },
  untrusted: { trust: defineUntrusted },
};

export function activate() {}

export async function run() {
  const mocha = new Mocha({
    timeout: 90_000,
    grep: process.env.SUITE_GREP,
    reporter: function Silent() {},
  });
  mocha.suite.emit('pre-require', globalThis, 'suite', mocha);
  before(activated);
  for (const [name, define] of Object.entries(SUITES[process.env.SUITE_SCENARIO]))
    describe(`${name}:`, define);
  const report = (test, error) => {
    const result = { title: test.fullTitle(), error: error?.stack };
    appendFileSync(root.at('results.jsonl'), `${JSON.stringify(result)}\n`);
  };
  const failures = await new Promise((done) =>
    mocha.run(done).on('pass', report).on('fail', report),
  );
  if (failures) root.write('pane.log', await paneText().catch(String));
  root.write('done');
  if (failures) throw new Error(`${failures} failed`);
}
