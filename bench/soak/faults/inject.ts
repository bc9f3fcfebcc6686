import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inScratch } from '../../scratch';
import type { Random } from '../random';
import { armedFile, workerFile, type Fault } from './fault';
import { GuardedFolder, signal, type Ending } from './guarded-folder';

/** A call may fail for the load alone, and then never reaches the step. */
const MAX_TRIES = 10;
const WORKER_WAIT_MS = 5000;

export interface Trial extends Fault {
  /** Whether the step was reached, and the victim was there to be harmed. */
  wasInjected: boolean;
  endings: Ending[];
  /** Whether the guard itself answered again once the fault was over. */
  hasRecovered: boolean;
}

interface Plan {
  faults: Fault[];
  /** How many folders work through the faults side by side. Most of a freeze is waiting. */
  folders: number;
  /** How many calls are under way when each fault strikes. */
  calls: number;
  random: Random;
}

/** Also resolves with how many processes outlived their hosts. */
export async function injectAll(plan: Plan): Promise<{ trials: Trial[]; leftovers: number }> {
  const queue = plan.faults
    .map((fault) => ({ fault, place: plan.random(1e9) }))
    .sort((a, b) => a.place - b.place);
  const trials: Trial[] = [];
  let leftovers = 0;
  const work = async (folder: GuardedFolder): Promise<void> => {
    await recovers(folder);
    for (let next = queue.pop(); next; next = queue.pop()) {
      const trial: Trial = { ...next.fault, wasInjected: false, endings: [], hasRecovered: true };
      for (let tries = 0; tries < MAX_TRIES && !trial.wasInjected; tries++) {
        await inject(folder, trial, plan.calls, next.place);
        trial.hasRecovered &&= await recovers(folder);
      }
      trials.push(trial);
    }
    await folder.stopHost();
    for (let waits = 0; waits < 200 && folder.processes().length > 0; waits++) await setTimeout(50);
    leftovers += folder.processes().filter((pid) => signal(pid, 'SIGKILL')).length;
  };
  await Promise.all(
    Array.from({ length: plan.folders }, () =>
      inScratch((scratch) => work(new GuardedFolder(scratch))),
    ),
  );
  return { trials, leftovers };
}

async function recovers(folder: GuardedFolder): Promise<boolean> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const ending = await folder.call();
    if (ending !== 'unavailable') return ending === 'guarded';
  }
  return false;
}

/** The first call that reaches the step waits there until the victim has been harmed. */
async function inject(
  folder: GuardedFolder,
  trial: Trial,
  count: number,
  chance: number,
): Promise<void> {
  const { victim, harm, step, isPiped } = trial;
  const { meeting } = folder;
  if (step === 'start' && (victim !== 'client' || isPiped)) await folder.stopHost();
  writeFileSync(join(meeting, armedFile(step, victim)), '');
  const over = new AbortController();
  const hurried = victim === 'client' && harm === 'freeze';
  const calls = Promise.all(
    Array.from({ length: count }, () => folder.call({ hurried, isPiped })),
  ).finally(() => over.abort());
  const reached = (): string | undefined =>
    readdirSync(meeting).find((name) => name.startsWith('reached-'));
  while (!reached() && !over.signal.aborted) await setTimeout(10);
  const name = reached();
  if (name && victim === 'worker') {
    trial.wasInjected = await harmWorker(join(meeting, workerFile(harm)));
  } else if (name) {
    const candidates = folder.processes(victim);
    const pid = candidates.find((each) => name === `reached-${each}`) ?? candidates[0];
    trial.wasInjected = pid !== undefined && harmProcess(pid, harm, chance, over.signal);
  }
  for (const file of readdirSync(meeting)) rmSync(join(meeting, file));
  trial.endings.push(...(await calls));
}

async function harmWorker(file: string): Promise<boolean> {
  writeFileSync(file, '');
  for (let ms = 0; ms < WORKER_WAIT_MS && existsSync(file); ms += 10) await setTimeout(10);
  return !existsSync(file);
}

/** The harm lasts until `over`. To starve is to get no more descriptors, or a twentieth of the time. */
function harmProcess(pid: number, harm: Fault['harm'], chance: number, over: AbortSignal): boolean {
  if (harm === 'kill') return signal(pid, 'SIGKILL');
  if (harm === 'starve' && chance % 2 === 0) {
    const limit = (count: number): boolean =>
      spawnSync('prlimit', [`--pid=${pid}`, `--nofile=${count}:`]).status === 0;
    over.addEventListener('abort', () => limit(1024));
    return limit(0);
  }
  let ticks = 0;
  const ration = (): boolean => signal(pid, ++ticks % 20 === 0 ? 'SIGCONT' : 'SIGSTOP');
  const timer = harm === 'starve' ? setInterval(ration, 10) : undefined;
  over.addEventListener('abort', () => {
    clearInterval(timer);
    signal(pid, 'SIGCONT');
  });
  return signal(pid, 'SIGSTOP');
}
