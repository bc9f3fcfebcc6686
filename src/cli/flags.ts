import { InvalidArgumentError, Option, type Command } from 'commander';
import { at } from '../base/json';
import { DEFAULT_SETTINGS, settingProblem, type WorkerSettings } from '../model/worker-settings';

export interface Flags {
  workspace?: string;
  json?: boolean;
  file?: string[];
  data?: string;
  runner?: string;
}

const WORKER_FLAGS: [setting: keyof WorkerSettings, flag: string, description: string][] = [
  ['count', '--workers <count>', "how many hooks run at once, whatever the files' concurrency"],
  ['gates', '--worker-gates <count>', 'how many gates run at once'],
  ['idleTimeoutMs', '--worker-idle-timeout-ms <ms>', 'how long an idle worker is kept'],
  ['memoryMb', '--worker-memory-mb <mb>', "each worker's JavaScript heap"],
  ['queueMax', '--queue-max <count>', 'how many runs may wait'],
];

export function flagsOf(command: Command): Flags {
  return command.optsWithGlobals<Flags>();
}

/** For the commands that run hooks. */
export function withEngineFlags(command: Command): Command {
  return withWorkerFlags(withRunnerFlag(command));
}

export function withWorkerFlags(command: Command): Command {
  for (const [name, flag, description] of WORKER_FLAGS) {
    // Only the help knows the default. As the flag's value it would hide a project's own setting.
    const usual = name in DEFAULT_SETTINGS ? ` (default: ${String(DEFAULT_SETTINGS[name])})` : '';
    command.option(flag, description + usual, setting(name));
  }
  return command;
}

export function withRunnerFlag(command: Command): Command {
  return command.option('--runner <name>', 'the runner for prompts that name none');
}

export function withFileFlag(command: Command, description: string): Command {
  return command.option('--file <path>', description, (path, all?: string[]) => [
    ...(all ?? []),
    path,
  ]);
}

export function workerSettings(flags: Flags): WorkerSettings {
  return { ...DEFAULT_SETTINGS, ...typedSettings(flags) };
}

export function typedSettings(flags: object): Partial<WorkerSettings> {
  const values = WORKER_FLAGS.map(
    ([name, flag]) => [name, at(flags, new Option(flag).attributeName())] as const,
  );
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

function setting(name: keyof WorkerSettings): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    const problem = settingProblem(name, value);
    if (problem !== undefined) throw new InvalidArgumentError(`It ${problem}.`);
    return value;
  };
}
