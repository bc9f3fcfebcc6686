// What the injector and the tap in each process agree on. They meet in files of one folder.
const ACTORS = ['client', 'host', 'engine', 'worker'] as const;
export const HARMS = ['kill', 'freeze', 'starve'] as const;
/** The steps of one call, in order. `start` is the victim's own start. */
const STEPS = ['start', 'asked', 'sent', 'taken', 'running', 'decided', 'printing'] as const;

export type Actor = (typeof ACTORS)[number];
export type Step = (typeof STEPS)[number];
export interface Fault {
  victim: Actor;
  harm: (typeof HARMS)[number];
  step: Step;
  /** Whether the call starts in the pipe, which is then the `client` until it falls back on that. */
  isPiped: boolean;
}

/** The pipe never asks the host, and is no Node program, so no tap can hold it while it prints. */
export const USUAL_FAULTS: Fault[] = ACTORS.flatMap((victim) =>
  HARMS.flatMap((harm) =>
    STEPS.map((step) => ({ victim, harm, step, isPiped: step !== 'asked' && step !== 'printing' })),
  ),
);

export const ALL_FAULTS: Fault[] = USUAL_FAULTS.flatMap((fault) =>
  fault.isPiped ? [fault, { ...fault, isPiped: false }] : fault,
);

/** Names the folder, and so marks each process that belongs to it. */
export const FOLDER_VARIABLE = 'AGENT_HOOKS_FAULTS';

/** The first process to reach the step renames this file to `reached-<pid>`, and waits until that goes. */
export function armedFile(step: Step, actor: Actor): string {
  return step === 'start' ? `armed-start-${actor}` : `armed-${step}`;
}

/** A thread takes no signal, so the first worker that can remove this file harms itself. */
export function workerFile(harm: Fault['harm']): string {
  return `worker-${harm}`;
}

export function actorOf(script: string): Actor | undefined {
  if (script.endsWith('dispatch.js') || script.endsWith('pipe.pl')) return 'client';
  if (script.endsWith('commands.js')) return 'host';
  return script.endsWith('engine.js') ? 'engine' : undefined;
}
