import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { hasErrno, messageOf, type Cause } from '../../base/codes';
import { AsideFiles } from '../../git/aside/aside-files';
import { lockOf, MISSED_WORK, takeMissedWork } from '../../git/aside/missed-work';
import { noteOn } from '../../git/aside/notes';
import { recover, stillAside, waitingIn, type OwnWrites } from '../../git/aside/recover';
import { currentShelfIn, hasShelf, Shelf, type Manifest } from '../../git/aside/shelf';
import { StagedView } from '../../git/aside/staged-view';
import { storeOf, storesAround, type Store } from '../../git/aside/store';
import { TURN_VARIABLE } from '../../git/aside/stragglers';
import { Turn } from '../../git/aside/turn';
import { mayBeEmpty } from '../../git/empty-commit';
import { StagingArea } from '../../git/staging-area';
import { findGitFolder } from '../../git/work-tree/location';
import type { HookAnswer } from '../../model/answers/answer';
import { joinContext } from '../../model/answers/join-context';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { EngineConfig } from '../../model/contracts/engine-config';
import { foldersOf, repositoryOf } from '../../model/hooks/scope';
import { CHAIN_VARIABLE } from '../../model/runs/inherited-env';
import { CommitGates, MAX_RUNS, objects } from './commit-gates';
import { filesThatStay } from './files-that-stay';

/** How long another process may take to put work back, before it is held to be frozen. */
const RIVAL_MS = 120_000;
const POLL_MS = 50;

export interface UnstagedWorkPorts {
  config(): EngineConfig;
  ownWrites: OwnWrites;
  warn(cause: Cause): void;
}

export interface CommitCall {
  root: string;
  indexFile?: string;
  /** The staged files that the call's event names. */
  files: string[];
  env: NodeJS.ProcessEnv;
  /** Of a process that git's hook started. */
  pid?: number;
  signal: AbortSignal;
  /** If no gate is going to run, nothing is set aside. */
  hasGates: boolean;
}

/** Runs a commit's gates, whose processes are to have `env`. If it `isStale`, the event's files are. */
export type CommitChain = (
  env: NodeJS.ProcessEnv,
  commit?: { gates: CommitGates; isStale: boolean },
) => Promise<HookAnswer>;

/** Keeps unstaged work out of the way of a commit's gates, and sees that it comes back. */
export class UnstagedWork {
  private readonly seen = new Set<string>();
  /** By store: what only the log has said, for the next commit. Nobody reads a headless host's. */
  private readonly untold = new Map<string, string[]>();
  private readonly underWay = new Set<CommitGates>();
  private moves = 0;
  /** Resolves once the recoveries that were started have ended. */
  recovered: Promise<unknown> = Promise.resolve();

  constructor(private readonly ports: UnstagedWorkPorts) {}

  /** Whether files are on their way. To end the engine now would leave the tree half restored. */
  get isMoving(): boolean {
    return this.moves > 0;
  }

  personWrote(paths: string[]): void {
    for (const gates of this.underWay) gates.personWrote(paths);
  }

  /** Puts back what killed engines left aside, in the repositories that are new to this one. */
  recoverAll(): void {
    const fresh = placesIn(this.ports.config()).filter((folder) => !this.seen.has(folder));
    for (const folder of fresh) this.seen.add(folder);
    const stores = fresh.flatMap(storesAround).map((store) => this.recoverIn(store));
    this.recovered = Promise.all([this.recovered, ...stores]).then(() => undefined);
  }

  /** Runs the chain on the staged text. It settles only once the work is back. */
  async around(call: CommitCall, chain: CommitChain): Promise<HookAnswer> {
    const { root, indexFile, env, signal, hasGates } = call;
    if (!hasGates && findGitFolder(root) === undefined) return chain(env);
    const store = storeOf(root);
    const turn = new Turn(store.folder);
    // A gate has started this commit or check. The work is aside already, and to wait would never end.
    if (turn.rivals().includes(env[TURN_VARIABLE] ?? '')) return chain(env);
    const lock = lockOf(root, indexFile);
    try {
      let answer =
        hasGates || hasShelf(store.folder) ? await this.takeTurn(store, turn, signal) : {};
      if (objects(answer)) return answer;
      if (takeMissedWork(root, lock)) return { ...answer, decision: 'block', reason: MISSED_WORK };
      if (!hasGates) return mergeAnswers(answer, await chain(env));
      for (let runs = 1; runs <= MAX_RUNS; runs++) {
        const round = await this.judge({ ...call, files: runs > 1 ? [] : call.files }, turn, chain);
        answer = mergeAnswers(answer, round.answer);
        if (!round.isOutdated) return answer;
      }
      return { ...answer, decision: 'block', reason: RESTAGED };
    } finally {
      turn.release();
    }
  }

  /** Runs the chain once, from setting the work aside to putting it back. */
  private async judge(
    call: CommitCall,
    turn: Turn,
    chain: CommitChain,
  ): Promise<{ answer: HookAnswer; isOutdated: boolean }> {
    const { root, indexFile, env, signal } = call;
    const store = storeOf(root);
    const area = new StagingArea(root, { indexFile, env });
    const commit = { turn: turn.id, chain: env[CHAIN_VARIABLE], lock: lockOf(root, indexFile) };
    const aside = new AsideFiles(area, new Shelf(store), commit, this.ownWrites);
    const view = new StagedView(aside, filesThatStay(this.ports.config(), root));
    const gates = new CommitGates(view, () => !signal.aborted && !turn.isLost);
    let answer = await view.open().then(
      (): HookAnswer => ({}),
      (error: unknown) => this.refusal(NOT_ASIDE, error),
    );
    let hasEnded = false;
    this.underWay.add(gates);
    try {
      if (!objects(answer)) {
        const named = new Set(call.files);
        const isStale =
          named.size === 0 || view.stagedNames.some((it) => !named.has(join(root, it)));
        const own = { ...env, ...view.index.env, [TURN_VARIABLE]: turn.id };
        answer = await chain(own, { gates, isStale });
        if (await gates.isRestaged()) answer = {};
        else answer = mergeAnswers(exposureOf(view), await unlessEmptied(answer, view, call));
      }
      hasEnded = !signal.aborted;
    } finally {
      this.underWay.delete(gates);
      await view.afterGates();
      const isBlocked = hasEnded && !gates.wasCutShort;
      const type = hasEnded && !objects(answer) ? 'passed' : isBlocked ? 'blocked' : 'stopped';
      const closed = await aside.putBack({ type }, gates).then(
        (notes): HookAnswer => {
          if (signal.aborted) this.tellLater(store, notes);
          return { systemMessage: notes.join('\n') };
        },
        (error: unknown) => this.refusal(notBack(store), error),
      );
      const reason = objects(closed) ? joinContext(answer.reason, closed.reason) : answer.reason;
      answer = { ...mergeAnswers(answer, closed), reason };
    }
    return { answer, isOutdated: !objects(answer) && (await gates.isRestaged()) };
  }

  /** Never rejects. It resolves with a block if the gates must not run. */
  private async takeTurn(
    store: Required<Store>,
    turn: Turn,
    signal: AbortSignal,
  ): Promise<HookAnswer> {
    const notes: string[] = [];
    let answer: HookAnswer = {};
    try {
      await turn.take(signal).catch((error: unknown) => {
        // A git folder that is mounted read-only can be checked, as long as nothing is unstaged.
        if (!hasErrno(error, 'EROFS', 'EACCES', 'EPERM')) throw error;
      });
      const waiting = waitingIn(store.folder).filter(({ hasUnstaged }) => hasUnstaged);
      notes.push(...(this.untold.get(store.folder) ?? waiting.map((it) => stillAside(it.folder))));
      this.untold.delete(store.folder);
      notes.push(...(await recover(store, this.ownWrites)));
    } catch (error) {
      if (signal.aborted) return { decision: 'block' };
      answer = this.refusal(hasShelf(store.folder) ? notBack(store) : NOT_ASIDE, error);
    }
    return { ...answer, systemMessage: notes.join('\n') };
  }

  /**
   * Puts back what a killed commit left aside, or waits for the process that is doing so. If a living
   * commit has the work aside, it resolves with that commit's manifest.
   */
  async recoverIn({ folder, root }: Store): Promise<Manifest | undefined> {
    if (root === undefined) return undefined;
    const turn = new Turn(folder);
    const deadline = Date.now() + RIVAL_MS;
    this.moves++;
    try {
      while (!turn.tryToTake()) {
        // A shelf that cannot be read is being made, or removed.
        const manifest = await new Shelf({ folder, root }).read().catch(() => undefined);
        if (manifest && turn.rivals().includes(manifest.turn)) return manifest;
        if (!hasShelf(folder) || Date.now() > deadline) return undefined;
        await delay(randomInt(10, POLL_MS));
      }
      this.tellLater({ folder }, await recover({ folder, root }, this.ownWrites));
    } catch (error) {
      if (hasShelf(folder)) this.refusal(notBack({ folder }), error);
    } finally {
      this.moves--;
      turn.release();
    }
    return undefined;
  }

  private readonly ownWrites: OwnWrites = (...args) => {
    this.moves++;
    return this.ports.ownWrites(...args).finally(() => this.moves--);
  };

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
const RESTAGED =
  'What is staged kept changing while the gates ran, so they could not judge it. Commit again when nothing else runs "git add".';
const EMPTIED =
  'The fixes undid all that was staged, so the commit would be empty. If you mean that, commit again with --allow-empty.';

async function unlessEmptied(
  answer: HookAnswer,
  view: StagedView,
  { root, env, pid }: CommitCall,
): Promise<HookAnswer> {
  if (objects(answer) || !(await view.isEmptiedByFixes()) || (await mayBeEmpty(root, env, pid)))
    return answer;
  return mergeAnswers(answer, { decision: 'block', reason: EMPTIED });
}

function exposureOf({ exposed }: StagedView): HookAnswer {
  const [systemMessage] = noteOn(
    [...exposed],
    (names) => `The gates saw the unstaged changes in ${names} too, since hooks run from there.`,
  );
  return { systemMessage };
}

function notBack({ folder }: Store): string {
  return `Unstaged work could not be put back, and is safe in ${currentShelfIn(folder)}. Remove the cause, and run "agent-hooks doctor".`;
}
