import { dirname, join } from 'node:path';
import { hasErrno, messageOf, type Cause } from '../../base/codes';
import { realPath } from '../../base/paths';
import { sourcesIn } from '../../config/locations';
import { recover, stillAside, waitingIn, type OwnWrites } from '../../git/aside/recover';
import { Shelf } from '../../git/aside/shelf';
import { StagedView } from '../../git/aside/staged-view';
import { storeOf, storesAround, type Store } from '../../git/aside/store';
import { TURN_VARIABLE } from '../../git/aside/stragglers';
import { Turn } from '../../git/aside/turn';
import { StagingArea } from '../../git/staging-area';
import type { HookAnswer } from '../../model/answers/answer';
import { joinContext } from '../../model/answers/join-context';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { EngineConfig } from '../../model/contracts/engine-config';
import { foldersOf, repositoryOf } from '../../model/hooks/scope';
import { CommitGates, objects } from './commit-gates';

export interface UnstagedWorkPorts {
  config(): EngineConfig;
  ownWrites: OwnWrites;
  warn(cause: Cause): void;
}

export interface CommitCall {
  root: string;
  indexFile?: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** Runs a commit's gates, whose processes are to have `env`. */
export type CommitChain = (env: NodeJS.ProcessEnv, gates?: CommitGates) => Promise<HookAnswer>;

/** Keeps unstaged work out of the way of a commit's gates, and sees that it comes back. */
export class UnstagedWork {
  private readonly seen = new Set<string>();
  /** By store: what only the log has said, for the next commit. Nobody reads a headless host's. */
  private readonly untold = new Map<string, string[]>();
  /** Resolves once the recoveries that were started have ended. */
  recovered: Promise<unknown> = Promise.resolve();

  constructor(private readonly ports: UnstagedWorkPorts) {}

  /** Puts back what killed engines left aside, in the repositories that are new to this one. */
  recoverAll(): void {
    const fresh = placesIn(this.ports.config()).filter((folder) => !this.seen.has(folder));
    for (const folder of fresh) this.seen.add(folder);
    const stores = fresh.flatMap(storesAround).map((store) => this.recoverIn(store));
    this.recovered = Promise.all([this.recovered, ...stores]).then(() => undefined);
  }

  /** Runs the chain on the staged text. It settles only once the work is back. */
  async around(call: CommitCall, chain: CommitChain): Promise<HookAnswer> {
    const { root, indexFile, env, signal } = call;
    const store = storeOf(root);
    const turn = new Turn(store.folder);
    // A gate has started this commit or check. The work is aside already, and to wait would never end.
    if (turn.rivals().includes(env[TURN_VARIABLE] ?? '')) return chain(env);
    const area = new StagingArea(root, { indexFile, env });
    const view = new StagedView(area, store.folder, this.ports.ownWrites);
    const gates = new CommitGates(view, () => !signal.aborted && !turn.isLost);

    let answer = await this.open(store, turn, view, signal);
    let hasPassed = false;
    try {
      if (!objects(answer)) {
        answer = mergeAnswers(answer, await chain({ ...env, [TURN_VARIABLE]: turn.id }, gates));
        if (!objects(answer)) answer = mergeAnswers(answer, await gates.verdict());
      }
      hasPassed = !objects(answer) && !signal.aborted;
    } finally {
      const closed = await view.close({ hasPassed, wasCutShort: gates.wasCutShort }).then(
        (notes) => {
          if (signal.aborted) this.tellLater(store, notes);
          return { systemMessage: notes.join('\n') };
        },
        (error: unknown) => this.refusal(notBack(store), error),
      );
      turn.release();
      const reason = 'reason' in closed ? joinContext(answer.reason, closed.reason) : answer.reason;
      answer = { ...mergeAnswers(answer, closed), reason };
    }
    return answer;
  }

  /** Never rejects. It resolves with a block if the gates must not run. */
  private async open(
    store: Required<Store>,
    turn: Turn,
    view: StagedView,
    signal: AbortSignal,
  ): Promise<HookAnswer> {
    const notes: string[] = [];
    let answer: HookAnswer = {};
    let failure = notBack(store);
    try {
      await turn.take(signal).catch((error: unknown) => {
        // A git folder that is mounted read-only can be checked, as long as nothing is unstaged.
        if (!hasErrno(error, 'EROFS', 'EACCES', 'EPERM')) throw error;
      });
      const waiting = waitingIn(store.folder).filter(({ hasUnstaged }) => hasUnstaged);
      notes.push(...(this.untold.get(store.folder) ?? waiting.map((it) => stillAside(it.folder))));
      this.untold.delete(store.folder);
      notes.push(...(await recover(store, this.ports.ownWrites)));
      failure = NOT_ASIDE;
      notes.push(...(await view.open(turn.id, this.hookFileTest(store.root))));
    } catch (error) {
      if (signal.aborted) return { decision: 'block' };
      answer = this.refusal(new Shelf(store.folder).exists ? failure : NOT_ASIDE, error);
    }
    return { ...answer, systemMessage: notes.join('\n') };
  }

  /** To set a hook file aside would change the hooks under the running chain. */
  private hookFileTest(root: string): (name: string) => boolean {
    const linkedTo = new Set(this.ports.config().files.map(({ source }) => realPath(source.path)));
    const realRoot = realPath(root);
    return (name) => {
      const path = join(realRoot, name);
      const sources = sourcesIn(dirname(dirname(path)), 'workspace');
      return linkedTo.has(path) || sources.some((source) => source.path === path);
    };
  }

  private async recoverIn({ folder, root }: Store): Promise<void> {
    if (root === undefined || !new Shelf(folder).exists) return;
    const turn = new Turn(folder);
    try {
      if (!turn.tryToTake()) return;
      this.tellLater({ folder }, await recover({ folder, root }, this.ports.ownWrites));
    } catch (error) {
      this.refusal(notBack({ folder }), error);
    } finally {
      turn.release();
    }
  }

  private refusal(what: string, error: unknown): HookAnswer {
    const reason = `${what} ${messageOf(error)}`;
    this.ports.warn({ code: 'ASIDE_FAILED', reason });
    return { decision: 'block', reason };
  }

  /** For notes that no caller waits for. */
  private tellLater({ folder }: Store, notes: string[]): void {
    for (const reason of notes) this.ports.warn({ code: 'WORK_PUT_BACK', reason });
    if (notes.length > 0) this.untold.set(folder, notes);
  }
}

/** The open folders, and the repositories that hooks follow. */
export function placesIn({ folders, files }: EngineConfig): string[] {
  const roots = files
    .flatMap(({ hooks }) => hooks.filter((hook) => hook.allowGit))
    .flatMap((hook) => foldersOf(hook, folders).flatMap((it) => repositoryOf(hook, it) ?? []));
  return [...new Set([...folders, ...roots])];
}

const NOT_ASIDE = 'Unstaged work could not be set aside, so no gate ran.';

function notBack({ folder }: Store): string {
  return `Unstaged work could not be put back, and is safe in ${new Shelf(folder).folder}. Remove the cause, and run "agent-hooks doctor".`;
}
