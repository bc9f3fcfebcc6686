import { CodedError, errorOf } from '../base/codes';
import { innermostFolder } from '../base/paths';
import { eventOfFix, quickFixOf, type Fixable } from '../model/hooks/quick-fix';
import type { Hook } from '../model/hooks/hook';
import { runnersOf } from '../model/hooks/runners';
import { foldersOf } from '../model/hooks/scope';
import type { LoadedHooks, RunControl } from './roles';

/** Has a runner mend what this hook has found. Resolves with the run's id once that is in the queue. */
export async function fixFinding(
  host: LoadedHooks & RunControl,
  hook: Hook,
  finding: Fixable,
): Promise<string> {
  const { config } = host;
  const fix = quickFixOf(hook);
  if (!fix) throw new CodedError('USAGE', `"${hook.id}" no longer has "output": "problems".`);
  const [runner] = runnersOf(fix, config);
  const refusal = config.switchedOff.get(fix.key) ?? (runner && 'code' in runner && runner);
  if (refusal) throw errorOf(refusal);
  const folder = innermostFolder(foldersOf(hook, config.folders), finding.file);
  if (folder === undefined)
    throw new CodedError('USAGE', "The file is outside the hook's folder. Fix it by hand.");
  const [id] = (await host.fire({ fields: eventOfFix(finding) }, folder, fix)).runIds;
  if (id === undefined) throw new CodedError('HOOK_NOT_FOUND', 'That hook is no longer loaded.');
  return id;
}
