import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathVariable } from '../../../workers/process/process-options';
import { requireInstalled } from '../../../workers/runners/check-runner';
import { messageOf } from '../../base/codes';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { Runner } from '../../model/hooks/hook';
import { findRunner, runnerNames } from '../../model/hooks/runners';
import type { Redactor } from '../../redaction/redactor';

/** By name, the remedy for each runner that, as the default, no hook file would find installed. */
export function missingRunners(
  { files, folders }: EngineConfig,
  redactor: Redactor,
): Map<string, string> {
  const places = [
    ...files.map(({ source }) => source),
    ...(folders.length > 0 ? folders : [homedir()]).map((base) => ({ base, path: undefined })),
  ];
  const missing = new Map<string, string>();
  for (const defaultRunner of runnerNames(files)) {
    const remedies = places.flatMap(({ base, path }) => {
      const runner = findRunner(undefined, path, { files, defaultRunner });
      return 'code' in runner ? [] : [remedyFor(runner, base)];
    });
    const [remedy] = remedies;
    if (remedy !== undefined && !remedies.includes(undefined))
      missing.set(defaultRunner, redactor.redact(remedy));
  }
  return missing;
}

function remedyFor(runner: Runner, base: string): string | undefined {
  const name = pathVariable(process.env);
  const path = [join(base, 'node_modules', '.bin'), process.env[name]].filter(Boolean);
  const env = { [name]: path.join(delimiter) };
  try {
    requireInstalled(runner, { base, cwd: base, env });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
