import { textOrEmpty } from '../../base/disk';
import { realPath } from '../../base/paths';
import { DIALECT_NAMES, type DialectName } from '../../model/agents';
import type { Finding } from '../../model/contracts/engine-questions';
import type { HookSource } from '../../model/hooks/hook';
import { globalSettingsFile, reachIn, settingsFile } from './settings-file';
import { entryEndings } from './shell-word';

/** Our entries in one file of an agent. */
interface Entries {
  /** Whether they are meant for the hooks in question. */
  serves: boolean;
  /** Why they do not work. */
  fault?: string;
}

/** Whether some agent in this folder would call the hooks of this file. */
export async function hasAgent(
  folder: string,
  source: HookSource,
  hasLauncher: boolean,
): Promise<boolean> {
  const found = await entriesFor(folder, source, hasLauncher);
  return found.some(({ serves, fault }) => serves && fault === undefined);
}

/** `sources` are the files that have hooks on an agent's trigger. */
export async function agentGaps(
  folder: string,
  sources: HookSource[],
  hasLauncher: boolean,
): Promise<Finding[]> {
  const messages = new Set<string>();
  for (const source of new Map(sources.map((each) => [each.scope, each])).values()) {
    const found = await entriesFor(folder, source, hasLauncher);
    if (!found.some(({ serves }) => serves) && messages.size === 0)
      messages.add(noAgent(folder, source));
    for (const { fault } of found) if (fault !== undefined) messages.add(fault);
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

async function entriesFor(
  folder: string,
  source: HookSource,
  hasLauncher: boolean,
): Promise<Entries[]> {
  const endings = entryEndings(realPath(folder));
  const entriesIn = async (agent: DialectName, file: string): Promise<Entries[]> => {
    const text = await textOrEmpty(file);
    const reach = reachIn(text);
    const remedy = `Run "agent-hooks install ${agent}${reach === 'local' ? '' : ` --${reach}`}"`;
    const unlessLauncher = (fault: string): Entries[] => [
      { serves: true, fault: hasLauncher ? undefined : fault },
    ];
    const gone = `${file} calls a launcher that is gone. ${remedy} again.`;
    if (reach === 'global') return source.scope === 'global' ? unlessLauncher(gone) : [];
    if (reach === 'shared') {
      // They would also find the CLI, but we cannot know the PATH that an agent will have.
      return unlessLauncher(
        `${file} has a team's entries, which work only while agent-hooks is on the agent's PATH. To make sure of them: ${remedy.replace('Run', 'run')}, which leaves them as they are.`,
      );
    }
    if (endings.some((ending) => text.includes(ending))) return unlessLauncher(gone);
    // Entries that came with a copy or a clone name another workspace, and do not count.
    const isCopy = reach === 'local' && text.includes('--workspace');
    const fault = `${file} was installed for another folder. ${remedy} again.`;
    return isCopy ? [{ serves: false, fault }] : [];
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
