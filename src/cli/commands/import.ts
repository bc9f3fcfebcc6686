import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import writeFileAtomic from 'write-file-atomic';
import { CodedError, messageOf } from '../../base/codes';
import { decodeText, encodeLike } from '../../base/text';
import { describeImport, importHooks, type ImportEntry } from '../../config/import/import-hooks';
import { findSources, readSource, type Source } from '../../config/import/sources';
import { EMPTY_HOOK_FILE, hookFileIn } from '../../config/locations';
import { readContent } from '../../config/read-content';
import { checkerFor } from '../../host/loading/checker';
import { printable } from '../../model/runs/log';
import { EXIT } from '../exit';
import { printJson } from '../print';
import { withSession, type Session } from '../session';

export function defineImport(program: Command): void {
  program
    .command('import [files...]')
    .description(
      'add the hooks of Kiro, Claude Code, lint-staged, husky or lefthook to .kiro/hooks.json; by default all that the folder has',
    )
    .option('--json', 'print an array, with an entry for each hook and each refused file')
    .action(withSession(importFiles));
}

async function importFiles({ host, workspace, flags }: Session, files: string[]): Promise<void> {
  const named = files.map(
    async (name) =>
      (await readSource(resolve(name), workspace)) ?? { name, problem: 'There is no such file.' },
  );
  const sources = files.length > 0 ? await Promise.all(named) : await findSources(workspace);
  const entries = await importInto(hookFileIn(workspace), sources, host);
  if (flags.json) printJson(entries);
  else if (entries.length === 0)
    console.log(
      `Found no hooks of Kiro, Claude Code, lint-staged, husky or lefthook in ${files.join(', ') || workspace}.`,
    );
  else console.log(printable(describeImport(entries, sources).join('\n')));
  if (entries.length > 0 && entries.every(({ status }) => status === 'refused'))
    process.exitCode = EXIT.usage;
}

async function importInto(
  path: string,
  sources: Source[],
  host: Session['host'],
): Promise<ImportEntry[]> {
  await host.load();
  const bytes = (await readContent(path)) ?? Buffer.from(EMPTY_HOOK_FILE);
  const before = typeof bytes === 'string' ? undefined : decodeText(bytes).text;
  if (typeof bytes === 'string' || before === undefined) {
    throw new CodedError(
      'CONFIG_INVALID',
      `Nothing was imported, as ${path} cannot be read. Run "agent-hooks validate".`,
    );
  }
  const { text, entries } = await host.holdingEvents(() =>
    importHooks(sources, { ...checkerFor(host, path), text: before }),
  );
  if (text === before) return entries;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, encodeLike(bytes, text));
  } catch (error) {
    throw new CodedError(
      'USAGE',
      `Nothing was imported, as ${path} cannot be written: ${messageOf(error)}.`,
    );
  }
  return entries;
}
