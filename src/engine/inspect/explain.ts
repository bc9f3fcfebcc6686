import { preparePrompt } from '../../../workers/actions/prompt';
import { usableFiles } from '../../../workers/matched-files';
import { causeOfNoFiles, needsFiles } from '../../../workers/no-files';
import { Variables } from '../../../workers/variables';
import { messageOf, type Cause } from '../../base/codes';
import type { EditorSide } from '../../model/contracts/engine-worker';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { Explanation } from '../../model/contracts/engine-questions';
import { fileOf, type HookEvent } from '../../model/events/event';
import { habitsOf, NO_GATE } from '../../model/hooks/gate-habits';
import { isRule, type Hook } from '../../model/hooks/hook';
import { gateOf } from '../../model/triggers';
import type { Redactor } from '../../redaction/redactor';
import type { Catalog } from '../matching/catalog';
import type { Rules } from '../rules/rules';
import { showAnswer, showReading } from './explain-call';

interface ExplainSources {
  config: EngineConfig;
  catalog: Catalog;
  rules: Rules;
  redactor: Redactor;
  editor: EditorSide;
  /** Why a hook that matches would be skipped. */
  refusal: (hook: Hook, folder: string) => Cause | undefined;
}

/** Judges every hook, and renders its prompts, with the very code that a run uses. */
export async function explain(
  events: HookEvent[],
  sources: ExplainSources,
): Promise<Explanation[]> {
  const { config, catalog, redactor } = sources;
  const explanations: Explanation[] = [];
  for (const event of events) {
    const verdicts = new Map(catalog.judge(event).map(({ hook, objection }) => [hook, objection]));
    const file = fileOf(event);
    const reading = catalog.readingOf(event);
    const call = reading && showReading(reading, redactor);
    for (const hook of config.files.flatMap(({ hooks }) => hooks)) {
      const reason = verdicts.has(hook)
        ? (verdicts.get(hook) ??
          sources.refusal(hook, event.context.workspaceFolder)?.reason ??
          lackOfFiles(hook, event, catalog))
        : `Its trigger is ${hook.trigger}.`;
      const habits = [...habitsOf(hook), ...(isIdlePrompt(hook) ? [NO_GATE] : [])];
      const shells = shellsOf(hook);
      explanations.push({
        key: hook.key,
        hook: hook.id,
        hookFile: hook.source.path,
        ...(hook.origin && { origin: hook.origin }),
        file: file && redactor.redact(file),
        wouldRun: reason === undefined,
        reason: reason && redactor.redact(reason),
        ...(habits.length > 0 && { habits }),
        ...(shells.length > 0 && { shells }),
        ...(verdicts.has(hook) && call),
        ...(reason === undefined && (await verdictOf(hook, event, sources))),
        prompts: reason === undefined ? await promptsOf(hook, event, sources) : [],
      });
    }
  }
  return explanations;
}

function isIdlePrompt({ background, trigger, steps }: Hook): boolean {
  return background && !!gateOf(trigger)?.block && steps.some(({ type }) => type === 'prompt');
}

/** Why no step would run, if each that could needs files and there are none. */
function lackOfFiles(hook: Hook, given: HookEvent, catalog: Catalog): string | undefined {
  const plan = { hook, runners: catalog.runners(hook) };
  const needs = hook.steps.flatMap((step, index) =>
    step.if === 'failed' ? [] : needsFiles(plan, index),
  );
  if (needs.length === 0 || needs.includes(false)) return undefined;
  const { event, files, filesDoubt } = catalog.viewFor(hook, given);
  // The files of a push are in its commits, and need not be in the working tree.
  const usable = 'refs' in event ? files : usableFiles(event, files);
  return usable.length === 0 ? causeOfNoFiles(event, filesDoubt).reason : undefined;
}

function shellsOf({ steps }: Hook): NonNullable<Explanation['shells']> {
  return steps.flatMap((step) =>
    step.type === 'command' && typeof step.command === 'string' ? (step.shell ?? 'sh') : [],
  );
}

async function verdictOf(
  hook: Hook,
  event: HookEvent,
  { config, catalog, rules, redactor }: ExplainSources,
): Promise<Pick<Explanation, 'filters' | 'answer'>> {
  const filters = catalog.callFiltersOf(hook, event).map(({ why }) => redactor.redact(why));
  const { signal } = new AbortController();
  const call = { hook, event, redactor: () => redactor, signal };
  return {
    ...(filters.length > 0 && { filters }),
    ...(isRule(hook) && { answer: await showAnswer(rules, call, config.missingGates) }),
  };
}

async function promptsOf(
  hook: Hook,
  given: HookEvent,
  { config, catalog, redactor, editor }: ExplainSources,
): Promise<Explanation['prompts']> {
  const { signal } = new AbortController();
  const { event, files } = catalog.viewFor(hook, given);
  const variables = new Variables(event, signal, files);
  const runners = catalog.runners(hook);
  const prompts: Explanation['prompts'] = [];
  for (const [index, step] of hook.steps.entries()) {
    if (step.type !== 'prompt') continue;
    const runner = runners[index];
    const previousOutput = index === 0 ? '' : '[The output of the step before]';
    const sources = {
      event,
      variables,
      editor,
      redactor,
      signal,
      hook,
      base: hook.source.base,
      previousOutput,
    };
    const rendered = await preparePrompt(step, runner, sources).then(
      ({ prompt }) => ({ prompt, problem: runner && 'code' in runner ? runner.reason : undefined }),
      (error: unknown) => ({ problem: redactor.redact(messageOf(error)) }),
    );
    const name = step.runner ?? config.defaultRunner;
    prompts.push({ step: index + 1, runner: name, access: step.access, ...rendered });
  }
  return prompts;
}
