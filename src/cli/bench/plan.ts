// From the command line to what is measured and where it goes. Every refusal comes from here.
import { appendFileSync, existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { CodedError, messageOf } from '../../base/codes';
import { realPath, relativePosix } from '../../base/paths';
import { findWorkspace } from '../../config/find-workspace';
import { hookFileIn, sourcesIn } from '../../config/locations';
import type { HookSource } from '../../model/hooks/hook';
import { DEFAULT_SETTINGS, SETTING_KEYS, type WorkerSettings } from '../../model/worker-settings';
import { typedSettings } from '../flags';
import { MIN_SAMPLES, prepareBaseline, readBaseline, type Baseline } from './baseline';
import type { Workload } from './budgets';
import { disarm } from './disarm';
import { outFiles, prepareOut } from './outputs';
import { namedSource, poolSize, readOwnHooks, saveHooksOf } from './own-hooks';
import { projectSettings, SETTINGS_FILE } from '../project-settings';
import { busiestFile } from './saved-file';

export interface BenchFlags {
  workspace?: string;
  hooks?: string;
  file?: string;
  samples: number;
  out?: string;
  baseline?: string;
  saveBaseline?: string;
  json?: boolean;
}

export interface Plan {
  workload: Workload;
  baseline?: Baseline;
  /** The file that GitHub shows on a job's page. */
  stepSummary?: string;
  notes: string[];
}

export async function planBench(flags: BenchFlags): Promise<Plan> {
  const workspace = findWorkspace(flags.workspace ?? projectOf(flags.hooks));
  const files = await readOwnHooks(sourcesOf(flags, workspace));
  const given = typedSettings(flags);
  const ofProject = projectSettings(workspace);
  if ((flags.baseline ?? flags.saveBaseline) !== undefined && flags.samples < MIN_SAMPLES) {
    const message = `With a baseline, --samples must be at least ${MIN_SAMPLES}, to tell noise from a change.`;
    throw new CodedError('USAGE', message);
  }
  const baseline =
    flags.baseline === undefined ? undefined : readBaseline(flags.baseline, flags.file);
  prepareOutputs(flags);
  const file = flags.file ?? baseline?.file ?? busiestFile(workspace, saveHooksOf(files));
  const count = files.reduce((sum, { hooks }) => sum + hooks.length, 0);
  const names = files.map(({ source }) => relativePosix(workspace, realPath(source.path)));
  const workers = { ...DEFAULT_SETTINGS, count: poolSize(files), ...ofProject, ...given };
  const settings = (Object.keys(SETTING_KEYS) as (keyof WorkerSettings)[]).map((name) => {
    const origin = name in given ? ' (flag)' : name in ofProject ? ` (${SETTINGS_FILE})` : '';
    return `${SETTING_KEYS[name]} ${workers[name]}${origin}`;
  });
  return {
    workload: { hooks: disarm(files), file, workers },
    baseline,
    stepSummary: prepareStepSummary(),
    notes: [
      `${count} hook${count === 1 ? '' : 's'} from ${names.join(' and ')}, and a save of ${file}.`,
      `Settings: ${settings.join(', ')}.`,
      'It ran without an editor, in an empty temporary folder, and none of your actions ran.',
    ],
  };
}

/** The project that a named hook file belongs to, if it lies where a project's does. */
function projectOf(hooks: string | undefined): string | undefined {
  if (hooks === undefined || !existsSync(hooks)) return undefined;
  const folder = dirname(resolve(hooks));
  return ['.kiro', '.kition'].includes(basename(folder)) ? dirname(folder) : undefined;
}

function sourcesOf({ hooks }: BenchFlags, workspace: string): HookSource[] {
  if (hooks !== undefined) return [namedSource(resolve(hooks))];
  const sources = sourcesIn(workspace, 'workspace').filter(({ path }) => existsSync(path));
  if (sources.length > 0) return sources;
  const message = `There is no ${hookFileIn(workspace)}. Run "agent-hooks init" to write one, or name a file with --hooks.`;
  throw new CodedError('USAGE', message);
}

function prepareOutputs({ out, baseline, saveBaseline }: BenchFlags): void {
  const replaced = out === undefined ? [] : outFiles(resolve(out)).map(realPath);
  for (const path of [baseline, saveBaseline]) {
    if (path !== undefined && replaced.includes(realPath(resolve(path))))
      throw new CodedError('USAGE', `--out would overwrite the baseline ${path}. Name another.`);
  }
  if (saveBaseline !== undefined) prepareBaseline(saveBaseline);
  if (out !== undefined) prepareOut(out);
}

function prepareStepSummary(): string | undefined {
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (!path) return undefined;
  try {
    appendFileSync(path, '');
    return path;
  } catch (error) {
    const message = `GITHUB_STEP_SUMMARY must name a file that can be written (${messageOf(error)}). Mend it, or unset it.`;
    throw new CodedError('USAGE', message);
  }
}
