import { textOrEmpty } from '../../base/disk';
import { realPath } from '../../base/paths';
import { DIALECT_NAMES, type DialectName } from '../../model/agents';
import type { Finding } from '../../model/contracts/engine-questions';
import type { HookSource } from '../../model/hooks/hook';
import { globalSettingsFile, reachIn, settingsFile } from './settings-file';
import { entryEndings } from './shell-word';

/** Our entries in one file of an agent: true if they call the hooks in question, or else their fault. */
type Entries = true | string;

/** Whether some agent in this folder would call the hooks of this file. */
export async function hasAgent(folder: string, source: HookSource): Promise<boolean> {
  return (await entriesFor(folder, source)).includes(true);
}

/** `sources` are the files that have hooks on an agent's trigger. */
export async function agentGaps(folder: string, sources: HookSource[]): Promise<Finding[]> {
  const messages = new Set<string>();
  for (const source of new Map(sources.map((each) => [each.scope, each])).values()) {
    const found = await entriesFor(folder, source);
    if (!found.includes(true) && messages.size === 0) messages.add(noAgent(folder, source));
    for (const fault of found) if (fault !== true) messages.add(fault);
  }
  return [...messages].map((message) => ({ subject: 'gates', status: 'problem', message }));
}

function noAgent(folder: string, { scope }: HookSource): string {
  const aboutGlobal =
    scope === 'global'
      ? 'With --global, that holds for every project.'
      : "An install with --global does not run a project's hooks.";
  return `There are hooks on agent triggers, but no agent is connected to ${folder}. Run "agent-hooks install <${DIALECT_NAMES.join('|')}>", or "Agent Hooks: Connect Agent". ${aboutGlobal}`;
}

async function entriesFor(folder: string, source: HookSource): Promise<Entries[]> {
  const endings = entryEndings(realPath(folder));
  const entriesIn = async (agent: DialectName, file: string): Promise<Entries[]> => {
    const text = await textOrEmpty(file);
    const reach = reachIn(text);
    if (reach === 'global') return source.scope === 'global' ? [true] : [];
    if (reach === 'shared' || endings.some((ending) => text.includes(ending))) return [true];
    // Entries that came with a copy or a clone name another workspace, and do not count.
    const fault = `${file} was installed for another folder. Run "agent-hooks install ${agent}" again.`;
    return reach === 'local' && text.includes('--workspace') ? [fault] : [];
  };
  const found = DIALECT_NAMES.flatMap((agent) => {
    const files = new Set([
      settingsFile(agent, 'local', folder),
      settingsFile(agent, 'shared', folder),
      ...(source.scope === 'global' ? [globalSettingsFile(agent, source.base)] : []),
    ]);
    return [...files].map((file) => entriesIn(agent, file));
  });
  return (await Promise.all(found)).flat();
}
