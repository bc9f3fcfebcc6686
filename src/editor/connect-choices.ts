// What Connect Agent and Disconnect Agent offer.
import { homedir } from 'node:os';
import { findAgents } from '../connect/install/find-agents';
import { installsFor } from '../connect/install/has-entries';
import { DIALECT_NAMES, DIALECTS, type DialectName } from '../model/agents';
import type { CallerName, Reach } from '../model/callers';

export interface Choice {
  label: string;
  description?: string;
  caller: CallerName;
  reach?: Reach;
  folder?: string;
}

const GIT: Choice = { caller: 'git', label: 'git', description: 'for gates on commits and pushes' };
const SUFFIXES = { local: '', shared: ', for the team', global: ', in every project' };
const WIDER = { shared: 'entries that you can commit', global: 'for your global hooks alone' };

/** The editor's own agent comes first, and then those that the person has. */
export async function toConnect(appName: string, folders: readonly string[]): Promise<Choice[]> {
  const found = findAgents(folders);
  const isOwn = (agent: DialectName): boolean => {
    const { editor } = DIALECTS[agent];
    return editor !== undefined && appName.startsWith(editor);
  };
  const rank = (agent: DialectName): number => (isOwn(agent) ? 0 : found.has(agent) ? 1 : 2);
  const agents = [...DIALECT_NAMES].sort((a, b) => rank(a) - rank(b));
  const local = agents.map((caller): Choice => {
    const { title, alsoConnects } = DIALECTS[caller];
    const remark = isOwn(caller) ? "this editor's agent" : found.has(caller) && 'found here';
    const description = alsoConnects ? `and ${alsoConnects}` : remark || undefined;
    return { caller, label: title, description };
  });
  const wider = (['shared', 'global'] as const).flatMap((reach) =>
    agents.map((caller) => ({
      caller,
      reach,
      label: labelOf(caller, reach),
      description: WIDER[reach],
    })),
  );
  const installs = await Promise.all(placesOf(folders).map(installsFor));
  const isConnected = ({ caller, reach = 'local' }: Choice): boolean =>
    installs.every((here) => here.some((it) => it.agent === caller && it.reach === reach));
  return [...local, GIT, ...wider].map((choice) =>
    isConnected(choice) ? { ...choice, description: 'connected' } : choice,
  );
}

/** Only the entries that are there, each with its file. */
export async function toDisconnect(folders: readonly string[]): Promise<Choice[]> {
  const choices = new Map<string, Choice>();
  for (const folder of placesOf(folders))
    for (const { agent, reach, file } of await installsFor(folder))
      choices.set(file, {
        caller: agent,
        reach,
        folder,
        label: labelOf(agent, reach),
        description: file,
      });
  return [...choices.values(), GIT];
}

function placesOf(folders: readonly string[]): readonly string[] {
  return folders.length > 0 ? folders : [homedir()];
}

function labelOf(agent: DialectName, reach: Reach): string {
  return DIALECTS[agent].title + SUFFIXES[reach];
}
