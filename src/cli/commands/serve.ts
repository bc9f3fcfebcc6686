import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Command } from 'commander';
import { version } from '../../../package.json';
import { findWorkspace } from '../../config/find-workspace';
import { markAsHeadless } from '../../connect/socket/headless-mark';
import { flagsOf } from '../flags';
import { createHeadlessHost } from '../headless-host';
import { onInterrupt } from '../signals';

const IDLE_MS = 5 * 60_000;
const CHECK_MS = 250;

/** The headless host that `dispatch` starts when no editor or `watch` serves the folder. */
export function defineServe(program: Command): void {
  const command = program
    .command('serve', { hidden: true })
    .requiredOption('--state-root <folder>')
    .option('--global');
  command.action(async ({ stateRoot, global }: { stateRoot: string; global?: boolean }) => {
    const workspace = findWorkspace(flagsOf(command).workspace);
    const place = { workspace, stateRoot, isGlobalOnly: global };
    const host = createHeadlessHost(place, {
      onArrival: 'hold',
      role: 'headless',
      listenerFactories: {},
    });
    const chosenMs = Number(process.env.AGENT_HOOKS_IDLE_MS);
    const idleMs = chosenMs || IDLE_MS;
    // The rest of a long command would be missing from its turn. A call whose agent may be dead counts as
    // under way for an hour, which must not overrule a time that the user has chosen.
    const awaitsAgent = (): boolean =>
      host.agentsWriting.some(({ knowsWriter }) => knowsWriter || !chosenMs);
    const life = { usedAt: Date.now(), isInterrupted: false };
    const interrupt = onInterrupt(() => (life.isInterrupted = true));
    // The next call then starts a host of the caller's version.
    host.onDidServe((callers) => (life.usedAt = callers === version ? Date.now() : 0));

    await host.load();
    life.usedAt &&= Date.now();
    const address = host.owners.addresses.get(workspace);
    const unmark = address === undefined ? undefined : markAsHeadless(address);
    const isReachable = (): boolean =>
      existsSync(workspace) && (process.platform === 'win32' || existsSync(address ?? ''));
    while (!life.isInterrupted && host.owners.owns(workspace) && isReachable()) {
      if (life.usedAt > 0 && (host.isBusy || awaitsAgent())) life.usedAt = Date.now();
      if (Date.now() - life.usedAt > idleMs) break;
      await setTimeout(CHECK_MS);
    }
    unmark?.();
    const finished = host.finishServing().then(() => true);
    while (!life.isInterrupted && !(await Promise.race([finished, setTimeout(CHECK_MS, false)])));
    await host.dispose();
    interrupt.dispose();
  });
}
