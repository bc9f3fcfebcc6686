// A bundle of its own, which the client loads when git calls and no host serves the folder.
import { causeOf } from '../../base/codes';
import type { AskHere } from '../../connect/client/git-gate-client';
import { answerWithoutGates } from '../../gates/failure-policy';
import { forkEngine } from '../../host/supervision/fork-engine';
import type { HookAnswer } from '../../model/answers/answer';
import type { Hook } from '../../model/hooks/hook';
import { printable } from '../../model/runs/log';
import { createHeadlessHost } from '../headless-host';
import { Keeper } from './keeper';
import { startOwnEngine } from './own-engine';
import { workersOnOwnThread } from './own-thread';

const askHere: AskHere = async (target, call, { signal, onGate, waitsForRuns }) => {
  const [folder, trigger] = [target.workspace, call.fields.hook_event_name];
  const isOurs = (hook: Hook): boolean => hook.enabled && hook.trigger === trigger;
  const keeper = new Keeper(target);
  const host = createHeadlessHost(target, {
    // git's gates are never held, so only a host that runs background hooks has to look.
    onArrival: waitsForRuns ? 'hold' : undefined,
    // A module that spins or hangs can be stopped only in a process of its own.
    startEngine: (hooks) =>
      hooks.filter(isOurs).every(isCommandGate)
        ? startOwnEngine({ createWorkers: workersOnOwnThread, beforeMoving: () => keeper.start() })
        : forkEngine(),
  });
  const untold: string[] = [];
  host.onDidLog(({ code, message }) => code === 'WORK_PUT_BACK' && untold.push(message));
  let answer: HookAnswer | undefined;
  try {
    await host.load();
    if (!waitsForRuns && host.loadedHooks.some((hook) => isOurs(hook) && hook.background))
      return undefined;
    if (onGate) host.onDidReportGate(onGate);
    ({ answer } = await host.gatekeeper.ask({ folder, trigger }, call, signal));
    const interrupted = new Promise((resolve) => signal.addEventListener('abort', resolve));
    await Promise.race([host.idle(), interrupted]);
    return answer;
  } catch (error) {
    const policies = host.gatekeeper.policiesOn(folder, trigger);
    return answerWithoutGates(trigger, policies, causeOf(error, 'ENGINE_UNAVAILABLE'));
  } finally {
    await host.dispose();
    keeper.dismiss();
    // An engine tells the next commit of the work that it put back, and this one has no next.
    for (const note of untold)
      if (!answer?.systemMessage?.includes(note)) console.error(printable(note));
  }
};

export default askHere;

function isCommandGate({ background, steps }: Hook): boolean {
  return !background && steps.every(({ type }) => type === 'command');
}
