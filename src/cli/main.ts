import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { CodedError, hasErrno } from '../base/codes';
import { printable } from '../model/runs/log';
import { defineApprove } from './commands/approve';
import { defineBench } from './commands/bench';
import { defineCheck } from './commands/check';
import { defineDiff } from './commands/diff';
import { defineDoctor } from './commands/doctor';
import { defineEmit } from './commands/emit';
import { defineExplain } from './commands/explain';
import { defineHistory } from './commands/history';
import { defineImport } from './commands/import';
import { defineInit } from './commands/init';
import { defineInstall } from './commands/install';
import { defineList } from './commands/list';
import { defineRun } from './commands/run';
import { defineServe } from './commands/serve';
import { defineStats } from './commands/stats';
import { defineSwitches } from './commands/switch';
import { defineTest } from './commands/test';
import { defineTurns } from './commands/turns';
import { defineUndo } from './commands/undo';
import { defineValidate } from './commands/validate';
import { defineWatch } from './commands/watch';
import { EXIT } from './exit';
import { flagsOf } from './flags';
import { putWorkBack } from './put-work-back';

async function main(): Promise<void> {
  // A reader such as `head` may leave early. The runs still finish and are recorded.
  process.stdout.on('error', (error) => {
    if (!hasErrno(error, 'EPIPE')) throw error;
  });
  const program = new Command('agent-hooks')
    .description('Run the hooks in .kiro/hooks.json.')
    .version(version)
    .option('--workspace <folder>', 'the folder to use, instead of searching upwards')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .exitOverride();
  const commands = [
    defineInit,
    defineValidate,
    defineDoctor,
    defineList,
    defineExplain,
    defineTest,
    defineEmit,
    defineRun,
    defineCheck,
    defineWatch,
    defineHistory,
    defineStats,
    defineBench,
    defineTurns,
    defineDiff,
    defineUndo,
    defineSwitches,
    defineApprove,
    defineImport,
    defineInstall,
    defineServe,
  ];
  for (const define of commands) define(program);
  program.hook('preAction', async (_program, command) => {
    // Nobody reads what a headless host prints. Its own engine does this, and tells the next commit.
    if (command.name() !== 'serve') await putWorkBack(flagsOf(command));
  });

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.usage;
    } else if (error instanceof CodedError) {
      console.error(printable(`${error.code} ${error.message}`));
      const isUsage = ['USAGE', 'CONFIG_INVALID', 'HOOK_NOT_FOUND'].includes(error.code);
      process.exitCode = isUsage ? EXIT.usage : EXIT.failed;
    } else {
      throw error;
    }
  }
}

void main();
