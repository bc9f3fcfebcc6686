import { homedir } from 'node:os';
import { CodedError, messageOf } from '../../base/codes';
import { realPath } from '../../base/paths';
import type { ConnectRequest } from '../../model/contracts/engine-questions';
import { connectAgent } from './connect-agent';
import { connectGit } from './connect-git';
import { writeLauncher } from './launcher';

/** Adds or removes our entries in a tool's own hook file. Resolves with sentences for the user. */
export async function connectCaller(given: ConnectRequest): Promise<string[]> {
  const request = { ...given, workspace: realPath(given.workspace) };
  requireReachable(request);
  try {
    if (request.action === 'install') await writeLauncher(request.stateRoot);
    return await (request.caller === 'git'
      ? connectGit(request)
      : connectAgent(request.caller, request));
  } catch (error) {
    throw new CodedError('INSTALL_FAILED', messageOf(error), { cause: error });
  }
}

function requireReachable({ caller, reach = 'local', workspace }: ConnectRequest): void {
  if (caller === 'git' && reach !== 'local') {
    const message = `--${reach} is for agents, as git's hooks belong to one clone. Leave it out, and run this in each repository.`;
    throw new CodedError('USAGE', message);
  }
  // An agent would take them for the user's own, and run them in every project.
  if (reach === 'shared' && workspace === realPath(homedir())) {
    const message =
      '--shared is for a project, and this is your home folder. Run it in a project, or use --global.';
    throw new CodedError('USAGE', message);
  }
}
