import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { realPath } from '../../base/paths';
import type { Caller, Gates } from '../../connect/client/caller';
import { dispatch } from '../../connect/client/dispatch';
import { parseInvocation, undoLauncher } from '../../connect/client/invocation';
import { readPipedStart } from '../../connect/socket/piped';
import type { EngineReply } from '../../connect/socket/protocol';
import type { HookAnswer } from '../../model/answers/answer';
import type { Call } from '../../model/contracts/gate-calls';
import type { GateReport } from '../../model/runs/gate-report';

interface PipedPorts {
  /** The folder whose socket the call came to. */
  folder: string;
  isGlobalOnly: boolean;
  /** Takes the call. It rejects if the caller leaves or the gates cannot be asked. */
  ask(calls: Call[], onGate?: (gate: GateReport) => void): Promise<HookAnswer[]>;
  show(text: string): void;
  note(message: string): void;
}

const DECLINED = new Error('This call is for the client.');

/**
 * Does the client's work for a call that the pipe has brought. The pipe only guesses at the engine, so
 * a call for another is declined before a hook has run, and so is one that is to be refused.
 */
export async function servePiped(
  texts: string[],
  ports: PipedPorts,
): Promise<EngineReply | undefined> {
  const start = readPipedStart(texts);
  const { env, cwd, columns } = start;
  undoLauncher(env);
  const printed = { stdout: '', stderr: '' };
  const progress = { isTaken: false };
  const gatesOf: Caller['gatesOf'] = ({ workspace, scope }, onGate): Gates => {
    const hasHooks = !ports.isGlobalOnly || scope === 'global';
    if (!hasHooks || realPath(workspace) !== realPath(ports.folder)) throw DECLINED;
    return {
      stopped: new AbortController().signal,
      answers(_trigger, given) {
        progress.isTaken = true;
        // As JSON, the calls are just what the client would have sent.
        const calls = JSON.stringify(given.map((call) => ({ ...call, scope })));
        return ports.ask(JSON.parse(calls) as Call[], onGate);
      },
      unavailable: () => Promise.reject(DECLINED),
      note: (message) => ports.note(message),
      close: () => Promise.resolve(),
    };
  };
  const caller: Caller = {
    ...start,
    cwd: realPath(cwd),
    screen: {
      write: (text) => ports.show(text),
      columns: () => columns,
      isDumb: env.TERM === 'dumb',
    },
    read: () => Promise.resolve(start.stdin),
    print: (text) => (printed.stdout += text),
    tell: (line) => (printed.stderr += `${line}\n`),
    gatesOf,
  };
  try {
    const invocation = parseInvocation(start.args);
    // A dispatch finds these by itself, which here would be by this process's folder and home.
    const { reach, workspace = reach === 'local' ? '.' : cwd } = invocation;
    if (![workspace, cwd].every(isFolder) || env.HOME !== homedir()) throw DECLINED;
    const code = await dispatch(invocation, caller);
    return { type: 'exit', code, texts: [printed.stdout, printed.stderr] };
  } catch (error) {
    if (progress.isTaken) throw error;
    return undefined;
  }
}

function isFolder(path: string): boolean {
  return isAbsolute(path) && existsSync(path);
}
