import type { EngineConfig } from '../model/contracts/engine-config';
import type { Hook } from '../model/hooks/hook';
import type { HookInfo } from './api';

export function describeHook({ key, source, ...hook }: Hook, config: EngineConfig): HookInfo {
  const disabledBecause = config.switchedOff.get(key);
  delete hook.gateCode;
  delete hook.keptRunners;
  return structuredClone({
    ...hook,
    ...(hook.onError === 'warn'
      ? { onError: 'continue', onlyWarns: true }
      : { onError: hook.onError }),
    hookFile: source.path,
    scope: source.scope,
    prompt: hook.steps.find((step) => step.type === 'prompt')?.prompt,
    enabled: disabledBecause === undefined,
    concurrency: hook.concurrency ?? config.settings[hook.background ? 'count' : 'gates'],
    disabledBecause,
  });
}
