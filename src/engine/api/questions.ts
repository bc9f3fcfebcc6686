import { connectCaller } from '../../connect/install/connect';
import { unconnected } from '../../connect/install/unconnected';
import { describeGitEvent } from '../../git/describe-event';
import { otherGitTools } from '../../git/other-tools';
import { leftOutContent } from '../../git/sparse';
import type { PatternApi, SetupApi, TrialApi } from '../../model/contracts/engine-questions';
import type { Re2 } from '../../redaction/re2';
import { Redactor } from '../../redaction/redactor';
import type { Engine } from '../engine';
import { checkHealth } from '../inspect/check-health';
import { explain } from '../inspect/explain';
import { fetchBases } from '../inspect/fetch-bases';
import { missingRunners } from '../inspect/missing-runners';
import { hooksOutOfOrder } from '../inspect/missing-scripts';
import { broughtByGit, lastWriter } from '../inspect/origins';
import { replayCalls } from '../inspect/replay-calls';
import { testHook, type TestSources } from '../inspect/test-hook';
import { checkPatterns } from '../matching/check-patterns';
import { filesMatching } from '../matching/files-matching';
import { compileMatcher, matcherProblem } from '../matching/matcher';
import { relayToEditor } from '../pool/editor-relay';

/** How long `explain` waits for the editor's problems. */
const EXPLAIN_CHECK_MS = 10_000;

export function patternApi(re2: Re2): PatternApi {
  return {
    check: (patterns) => checkPatterns(patterns, re2),
    matching: (matcher, subjects) =>
      matcherProblem(matcher, re2) ? [] : subjects.filter(compileMatcher(matcher, re2)),
    filesMatching: (hook, folder, files) => filesMatching(hook, folder, files, re2),
  };
}

/** `recovered` resolves once the unstaged work that a killed engine left aside is back. */
export function setupApi(re2: Re2, recovered: () => Promise<unknown>): SetupApi {
  return {
    describeRepository: describeGitEvent,
    otherGitTools,
    async connect(request) {
      const said = await connectCaller(request);
      if (request.action !== 'install') return said;
      return [...said, ...(await fetchBases(request.workspace, request.stateRoot))];
    },
    unconnected,
    idleHooks: hooksOutOfOrder,
    broughtByGit,
    leftOutContent,
    lastWriter,
    async workIsBack() {
      await recovered();
    },
    async checkHealth(config) {
      await recovered();
      return checkHealth(config, new Redactor(config.secrets, re2));
    },
    missingRunners: (config) => missingRunners(config, new Redactor(config.secrets, re2)),
  };
}

export function trialApi(engine: () => Engine): TrialApi {
  const testSources = (): TestSources => {
    const { compiled, attempts, redact } = engine();
    return { config: compiled.config, catalog: compiled.catalog, attempts, redact };
  };
  return {
    redact: (texts) => texts.map((text) => engine().redact(text)),
    explain(events) {
      const { compiled, redactor, runs, host } = engine();
      return explain(events, {
        ...compiled,
        redactor: redactor.get(),
        refusal: (hook, folder) => runs.foreseenRefusal(hook, folder),
        editor: relayToEditor(
          host,
          () => new AbortController().signal,
          () => EXPLAIN_CHECK_MS,
        ),
      });
    },
    testHook: (key, index, folder) => testHook(key, index, folder, testSources()),
    replayCalls: (calls, folder) => replayCalls(calls, folder, testSources()),
  };
}
