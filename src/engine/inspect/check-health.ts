import { resolveProcessOptions } from '../../../workers/process/process-options';
import { checkRunner } from '../../../workers/runners/check-runner';
import { Variables } from '../../../workers/variables';
import { messageOf } from '../../base/codes';
import { findProgram } from '../../base/find-program';
import { notesOfStrangers } from '../../connect/client/strangers';
import { installsFor } from '../../connect/install/has-entries';
import { connectionGaps } from '../../connect/install/unconnected';
import { findReflogFile } from '../../git/commit-watch';
import { git } from '../../git/git';
import { requireEntries } from '../../connect/install/run-entries';
import { isAgentName } from '../../model/hooks/agent-runners';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { Finding } from '../../model/contracts/engine-questions';
import { createEvent } from '../../model/events/event';
import { AGENT_NAMES, AGENTS } from '../../model/hooks/agent-runners';
import type { Hook } from '../../model/hooks/hook';
import { runnersOf } from '../../model/hooks/runners';
import { foldersOf, repositoryOf } from '../../model/hooks/scope';
import type { Redactor } from '../../redaction/redactor';
import { describeMissing, missingScripts } from './missing-scripts';
import { findWorkAside } from './work-aside';

const TIMEOUT_MS = 20_000;

/** Checks what the hooks that are switched on will need. No prompt is sent. */
export async function checkHealth(config: EngineConfig, redactor: Redactor): Promise<Finding[]> {
  const hooks = config.files.flatMap((file) => file.hooks);
  const active = hooks.filter((hook) => !config.switchedOff.has(hook.key));
  const checks = new Map<string, Promise<Finding>>();
  const check = (subject: string, work: () => Promise<string>, key = subject): void => {
    if (!checks.has(key)) checks.set(key, findingOf(subject, work()));
  };

  check('git', async () => (await git(process.cwd(), ['--version'])).trim());
  for (const hook of active) {
    for (const root of foldersOf(hook, config.folders).flatMap(
      (f) => repositoryOf(hook, f) ?? [],
    )) {
      check(`repository ${root}`, () =>
        findReflogFile(root).then(() => 'Its commits can be seen.'),
      );
    }
    for (const path of missingScripts(hook)) {
      check(`hook ${hook.id}`, () => Promise.reject(new Error(describeMissing(path))), path);
    }
    for (const [index, runner] of runnersOf(hook, config).entries()) {
      const step = hook.steps[index];
      if (!runner || step?.type !== 'prompt') continue;
      const name = step.runner ?? config.defaultRunner;
      const subject = name === undefined ? `hook ${hook.id}` : `runner ${name}`;
      const work = async (): Promise<string> => {
        if ('code' in runner) throw new Error(runner.reason);
        const signal = AbortSignal.timeout(TIMEOUT_MS);
        const options = await processOptionsOf(hook, config, signal);
        const found = await checkRunner(runner, options, signal, config.proxy);
        if (isAgentName(runner.type))
          await requireEntries(runner.type, foldersOf(hook, config.folders), options.env);
        return found;
      };
      check(subject, work, JSON.stringify([subject, runner]));
    }
  }
  const idle = await connectionGaps(config);
  const findings = [
    ...(await Promise.all(checks.values())),
    ...guardsIn(active),
    ...gatesOff(hooks, config),
    ...idle,
    ...findWorkAside(config),
    ...(await connectedAgents(config)),
    ...strangersIn(config),
    installedAgents(),
  ];
  return findings.map((finding) => ({ ...finding, message: redactor.redact(finding.message) }));
}

/** The engine answers for these itself, so there is nothing that they could lack. */
function guardsIn(hooks: Hook[]): Finding[] {
  const names = [...new Set(hooks.flatMap(({ guard }) => guard ?? []))];
  const message = `${names.join(', ')}. They need no script.`;
  return names.length > 0 ? [{ subject: 'built-in guards', status: 'ok', message }] : [];
}

/** A gate that lacks its permission is a mistake. Any other is off by someone's choice. */
function gatesOff(hooks: Hook[], { switchedOff }: EngineConfig): Finding[] {
  return hooks.flatMap(({ key, id, trigger, background }) => {
    const cause = switchedOff.get(key);
    if (!cause || background) return [];
    const status = cause.code === 'GIT_NOT_ALLOWED' ? 'problem' : 'note';
    const message = `This gate on ${trigger} is switched off, so it guards nothing. ${cause.reason}`;
    return { subject: `hook ${id}`, status, message };
  });
}

function findingOf(subject: string, result: Promise<string>): Promise<Finding> {
  return result.then(
    (message): Finding => ({ subject, status: 'ok', message }),
    (error: unknown): Finding => ({ subject, status: 'problem', message: messageOf(error) }),
  );
}

/** The hook's `env` may hold a key or a PATH. The folder stands in for the event's file. */
function processOptionsOf(
  hook: Hook,
  config: EngineConfig,
  signal: AbortSignal,
): ReturnType<typeof resolveProcessOptions> {
  const folder = foldersOf(hook, config.folders)[0] ?? hook.source.base;
  const origin = { folder, source: 'cli', sessionID: config.sessionID } as const;
  const event = createEvent({ hook_event_name: 'Manual', file_path: folder }, origin);
  return resolveProcessOptions(
    { ...hook, cwd: undefined },
    new Variables(event, signal),
    process.env,
  );
}

/** These are only looked for: an agent that no hook names is never started. */
async function connectedAgents({ folders }: EngineConfig): Promise<Finding[]> {
  const installs = (await Promise.all(folders.map(installsFor))).flat();
  const names = installs.map(({ agent, reach }) =>
    reach === 'local' ? agent : `${agent} --${reach}`,
  );
  const message = [...new Set(names)].join(', ');
  return message ? [{ subject: 'connected agents', status: 'note', message }] : [];
}

function strangersIn({ folders, stateRoot }: EngineConfig): Finding[] {
  const notes = folders.flatMap((folder) => notesOfStrangers(folder, stateRoot));
  return notes.map((message) => ({ subject: 'unknown agent', status: 'note', message }));
}

function installedAgents(): Finding {
  const found = AGENT_NAMES.filter((name) => findProgram(name));
  const message = found.map((name) => `${name} (${AGENTS[name].title})`).join(', ') || 'None.';
  return { subject: 'runners on the PATH', status: 'note', message };
}
