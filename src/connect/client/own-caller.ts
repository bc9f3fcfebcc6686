import { ownNodeFolder } from '../../base/find-program';
import { LIMITS } from '../../base/limits';
import { unlessThrown } from '../../base/unless-thrown';
import { FALLBACK_VARIABLE, readFallback } from '../socket/piped';
import type { Caller } from './caller';
import { EngineClient } from './engine-client';
import { GateClient } from './gate-client';
import { OWN_SCREEN } from './gate-display';
import { GitGateClient } from './git-gate-client';
import { undoLauncher } from './invocation';
import { readStdin, writeStdout } from './stdio';
import { orInterrupt, watchCaller } from './watch-caller';

/** The caller that started this process. */
export function ownCaller(isGit: boolean): Caller {
  const { id, failure } = readFallback(process.env[FALLBACK_VARIABLE]);
  const left = watchCaller(process.env.AGENT_HOOKS_LAUNCHED_BY, isGit);
  // A host that this process starts inherits its environment too.
  undoLauncher(process.env);
  return {
    id: id ?? `${process.pid} ${Math.random()}`,
    env: { ...process.env },
    cwd: unlessThrown(() => process.cwd()),
    nodeFolder: ownNodeFolder(),
    screen: OWN_SCREEN,
    read: () => readStdin(LIMITS.eventBytes),
    print: writeStdout,
    tell: (line) => console.error(line),
    gatesOf(target, onGate) {
      const engine = new EngineClient(target, onGate, failure);
      return isGit
        ? new GitGateClient(target, engine, orInterrupt(left))
        : new GateClient(target, engine, left);
    },
  };
}
