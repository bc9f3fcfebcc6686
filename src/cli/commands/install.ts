import { homedir } from 'node:os';
import { Argument, Option, type Command } from 'commander';
import { stateRoot } from '../../base/state-folder';
import { connectCaller } from '../../connect/install/connect';
import { CALLER_NAMES, type CallerName } from '../../model/callers';
import { describeTurns } from '../../model/hooks/keep-turns';
import { flagsOf } from '../flags';
import { warnOfNoProjectFile } from '../no-project-file';
import { createSession } from '../session';

const DESCRIPTIONS = {
  install: "add our entries to an agent's or git's own hook file, keeping all else",
  uninstall: 'remove those entries again',
};
const GLOBAL = {
  install: 'connect the agent in every project, for the hooks in ~/.kiro/hooks.json alone',
  uninstall: 'remove the entries that "install --global" wrote',
};
const SHARED = {
  install: 'write entries that hold no path of this machine, for a team to commit',
  uninstall: 'remove the entries that "install --shared" wrote',
};

export function defineInstall(program: Command): void {
  for (const action of ['install', 'uninstall'] as const) {
    const command = program
      .command(action)
      .description(DESCRIPTIONS[action])
      .addArgument(new Argument('<tool>').choices(CALLER_NAMES))
      .addOption(new Option('--global', GLOBAL[action]).conflicts('shared'))
      .option('--shared', SHARED[action]);
    command.action(async (caller: CallerName, given: { global?: true; shared?: true }) => {
      const reach = given.global ? 'global' : given.shared ? 'shared' : 'local';
      // A global install has nothing to do with the folder in which it is typed.
      const flags = { ...flagsOf(command), ...(given.global && { workspace: homedir() }) };
      const { host, workspace } = createSession(flags, { onArrival: 'hold' });
      console.log(
        (await connectCaller({ caller, action, reach, workspace, stateRoot: stateRoot() })).join(
          '\n',
        ),
      );
      if (action === 'uninstall') return;
      await warnOfNoProjectFile(workspace);
      // Loading also keeps a copy of the file, which guards if it turns invalid before the first call.
      // In a folder that no host has seen, it approves the hooks that are there.
      await host.load();
      const { invalidFiles } = host.status();
      if (caller !== 'git')
        console.log(describeTurns(host.config.files, workspace, host.config.stateRoot));
      await host.dispose();
      for (const path of invalidFiles)
        console.error(`CONFIG_INVALID ${path} is invalid. Run "agent-hooks validate".`);
    });
  }
  // Only for the help: `bin.ts` hands this command to a bundle of its own.
  program
    .command('dispatch <agent> <event>')
    .description("what those entries call: the agent's payload on stdin, the answer on stdout");
}
