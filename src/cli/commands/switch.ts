import type { Command } from 'commander';
import { CodedError, messageOf } from '../../base/codes';
import { requireHook } from '../../host/run-now';
import { printable } from '../../model/runs/log';
import { withValidHooks } from '../session';

const DESCRIPTIONS = {
  disable: 'switch a hook off for yourself, leaving the shared file as it is',
  enable: 'switch it on again',
};

export function defineSwitches(program: Command): void {
  for (const [name, description] of Object.entries(DESCRIPTIONS)) {
    const command = program.command(`${name} <id>`).description(description);
    command.action(
      withValidHooks(async ({ host }, id: string) => {
        const hook = requireHook(host.loadedHooks, id);
        await host.setSwitch(hook, name === 'enable').catch((error: unknown) => {
          throw new CodedError(
            'HISTORY_FAILED',
            `The switch cannot be stored: ${messageOf(error)}.`,
          );
        });
        const off = host.config.switchedOff.get(hook.key);
        console.log(printable(off ? `${id} is off. ${off.reason}` : `${id} is on.`));
      }),
    );
  }
}
