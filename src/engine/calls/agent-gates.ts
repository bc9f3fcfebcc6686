import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { realPath, relativePosix } from '../../base/paths';
import { answerOfRun } from '../../gates/failure-policy';
import { watchMoves, type Move } from '../../git/aside/move-log';
import { noteOn } from '../../git/aside/notes';
import { hasShelf } from '../../git/aside/shelf';
import { storesAround } from '../../git/aside/store';
import { TURN_VARIABLE } from '../../git/aside/stragglers';
import { locate } from '../../git/work-tree/location';
import type { HookAnswer } from '../../model/answers/answer';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { Hook } from '../../model/hooks/hook';
import { isInChain } from '../../model/runs/chain';
import { MAX_RUNS } from './commit-gates';
import { mentionsOf, usedAmong } from './hook-dependencies';
import type { UnstagedWork } from './unstaged-work';

const POLL_MS = 50;

/**
 * The gates of one call of an agent. A gate's answer counts only if the files that it runs from were the
 * person's versions for all of its run. A commit never waits for a call, which may take minutes.
 */
export class AgentGates {
  constructor(
    private readonly unstagedWork: UnstagedWork,
    private readonly call: { folder: string; env: NodeJS.ProcessEnv; signal: AbortSignal },
  ) {}

  /** For one gate, or several that run side by side. `run` runs them all once. */
  async takeTurn(all: Hook[], run: () => Promise<HookAnswer>): Promise<HookAnswer> {
    const gates = all.filter(({ steps }) => steps.length > 0);
    if (gates.length === 0) return run();
    const { folder, env, signal } = this.call;
    const places = [...new Set([folder, ...gates.map(({ source }) => source.base)])];
    // A commit whose gate made this call waits for the answer.
    const isOfCaller = ({ turn }: Move): boolean => turn === env[TURN_VARIABLE];
    for (let runs = 0; runs < MAX_RUNS;) {
      signal.throwIfAborted();
      // A move is in the manifest before it is in the log. So in this order, one of the two shows it.
      const watches = places.flatMap((place) => locate(place) ?? []).map(watchMoves);
      const aside = await this.asideAround(places);
      const ofOthers = aside.filter((move) => !isOfCaller(move));
      if (this.usedBy(gates, ofOthers).length > 0) {
        await delay(POLL_MS);
        continue;
      }
      const answer = await run();
      runs++;
      const since = watches.flatMap((movesSince) => movesSince());
      // A gate that commits would commit again.
      const isOwn = (move: Move): boolean =>
        isOfCaller(move) || gates.some(({ key }) => isInChain(move.chain, key));
      const disturbing = since.filter((move) => !isOwn(move));
      if (this.usedBy(gates, disturbing).length > 0) continue;
      const [systemMessage] = noteOn(
        this.usedBy(gates, [...aside, ...since].filter(isOfCaller)).map((path) =>
          relativePosix(realPath(folder), path),
        ),
        (names) =>
          `The hooks ran the staged version of ${names}, as a commit's gate made this call.`,
      );
      return systemMessage ? mergeAnswers({ systemMessage }, answer) : answer;
    }
    return all.map((gate) => answerOfRun(gate, KEPT_MOVING)).reduce(mergeAnswers);
  }

  /** What living commits have aside now. What a killed one left is put back first. */
  private async asideAround(places: string[]): Promise<Move[]> {
    const moves: Move[] = [];
    for (const store of places.flatMap(storesAround).filter(({ folder }) => hasShelf(folder))) {
      const manifest = await this.unstagedWork.recoverIn(store);
      if (!manifest || store.root === undefined) continue;
      const root = realPath(store.root);
      moves.push({
        turn: manifest.turn,
        paths: manifest.files.map(({ name }) => join(root, name)),
      });
    }
    return moves;
  }

  private usedBy(gates: Hook[], moves: Move[]): string[] {
    if (moves.length === 0) return [];
    const { folder, env } = this.call;
    const mentions = gates.map((gate) => mentionsOf(gate, folder));
    // A script may have a file's name from the agent's environment.
    const text = Object.values(env)
      .map((value) => `"${value}"`)
      .join('\n');
    const paths = new Set(moves.flatMap(({ paths }) => paths));
    return usedAmong([...paths], [...mentions, { text, folders: [folder] }]);
  }
}

const KEPT_MOVING = {
  status: 'failed',
  output: '',
  code: 'ASIDE_FAILED',
  reason: `Commits set the files that it runs from aside in each of ${MAX_RUNS} runs. Try again when they have ended.`,
} as const;
