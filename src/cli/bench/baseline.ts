// A result that is kept, for later ones to be compared with.
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { CodedError, hasErrno, messageOf } from '../../base/codes';
import { at, listAt, parseJson, textAt } from '../../base/json';
import { decodeText } from '../../base/text';
import type { WorkerSettings } from '../../model/worker-settings';
import type { BudgetId } from './budgets';
import { isInProject } from './flags';
import { prepareFolder } from './outputs';
import type { Report } from './report';
import type { Yardstick } from './yardstick';

/** It goes up when older samples no longer mean the same. */
export const FORMAT = 1;
/** With fewer, noise cannot be told from a change. */
export const MIN_SAMPLES = 5;

const COMPARED: BudgetId[] = [
  'first-start',
  'later-start',
  'listeners',
  'enqueued-cold',
  'enqueued',
];
const RENEW = 'Delete it, and save a new one with --save-baseline.';

/** What `agent-hooks bench` writes as JSON. */
export interface BenchResult extends Report {
  format: number;
  version: string;
  platform: string;
  file: string;
  /** How many hooks that save matched. */
  matches: number;
  workers: WorkerSettings;
  yardstick: Yardstick;
}

export interface Baseline {
  file: string;
  hadMatches: boolean;
  yardstick: Yardstick;
  samples: Map<BudgetId, number[]>;
}

/** `file` is the save that this run was told to time, if it was told any. */
export function readBaseline(path: string, file: string | undefined): Baseline {
  const json = readJson(path);
  const refusal = (fault: string): CodedError =>
    new CodedError('USAGE', `The baseline ${path} ${fault}`);
  const damaged = refusal(
    'is damaged, or "agent-hooks bench" did not write it. Name a file that --save-baseline wrote, or save a new one.',
  );
  const times = (value: unknown): number[] => {
    if (Array.isArray(value) && value.every(isTime)) return value;
    throw damaged;
  };

  const [format, platform, saved] = [
    at(json, 'format'),
    textAt(json, 'platform'),
    textAt(json, 'file'),
  ];
  if (typeof format !== 'number') throw damaged;
  if (format !== FORMAT)
    throw refusal(`is from a version of Agent Hooks that measured in another way. ${RENEW}`);
  if (platform === undefined || saved === undefined || !isInProject(saved)) throw damaged;
  const yardstick = {
    process: times(at(json, 'yardstick', 'process')),
    work: times(at(json, 'yardstick', 'work')),
  };
  const resultOf = (id: BudgetId): unknown =>
    listAt(json, 'results').find((result) => at(result, 'id') === id);
  const samples = new Map(COMPARED.map((id) => [id, times(at(resultOf(id), 'samples'))]));

  if (
    [yardstick.process, yardstick.work, ...samples.values()].some((all) => all.length < MIN_SAMPLES)
  )
    throw refusal(`has fewer than ${MIN_SAMPLES} samples. ${RENEW}`);
  if (platform !== process.platform)
    throw refusal(
      `was measured on ${platform}, and this is ${process.platform}. Keep one for each system.`,
    );
  if (file !== undefined && file !== saved)
    throw refusal(
      `timed a save of ${saved}, not of ${file}. Leave --file out, or save a new baseline.`,
    );
  return { file: saved, hadMatches: at(json, 'matches') !== 0, yardstick, samples };
}

export function prepareBaseline(path: string): void {
  prepareFolder('--save-baseline', path);
  if (!lstatSync(path, { throwIfNoEntry: false })) return;
  const message = `${path} exists, and --save-baseline overwrites nothing. To replace it, delete it first.`;
  throw new CodedError('USAGE', message);
}

export function saveBaseline(path: string, result: BenchResult): void {
  const text = `${JSON.stringify({ isBaseline: true, ...result }, null, 2)}\n`;
  writeFileSync(path, text, { flag: 'wx' });
}

function isTime(value: unknown): value is number {
  return typeof value === 'number' && Number.isFinite(value) && value > 0;
}

function readJson(path: string): unknown {
  try {
    return parseJson(decodeText(readFileSync(path)).text ?? '');
  } catch (error) {
    const message = hasErrno(error, 'ENOENT')
      ? `There is no baseline ${path}. Save one with --save-baseline.`
      : `The baseline ${path} cannot be read (${messageOf(error)}). Name a file that --save-baseline wrote.`;
    throw new CodedError('USAGE', message);
  }
}
