import { applyAnswer, type HookAnswer } from '../model/answers/answer';
import { joinContext } from '../model/answers/join-context';
import { mergeAnswers } from '../model/answers/merge-answers';
import type { HookEvent } from '../model/events/event';
import type { Hook } from '../model/hooks/hook';

export interface ChainPorts {
  /** A rewrite can change which gates match, so each is tested in its turn. */
  matches(gate: Hook, event: HookEvent): boolean;
  run(gate: Hook, event: HookEvent): Promise<HookAnswer>;
  /** Comes around the gates that have their turn together, and may `run` them more than once. */
  takeTurn?(gates: Hook[], run: RunTurn): Promise<HookAnswer>;
}

/** Runs a turn's gates once, on the event or on another in its place. */
type RunTurn = (instead?: HookEvent) => Promise<HookAnswer>;

/**
 * Runs gates in order, each on the event as those before it left it, until one blocks. Neighbours
 * that are `parallel` take one turn together, and all of them finish.
 */
export async function runChain(
  gates: Hook[],
  original: HookEvent,
  ports: ChainPorts,
  signal: AbortSignal,
): Promise<HookAnswer> {
  let event = original;
  let answer: HookAnswer = {};
  for (const turn of turnsOf(gates)) {
    const matching = turn.filter((gate) => ports.matches(gate, event));
    if (matching.length === 0) continue;
    const run: RunTurn = async (seen = event) => {
      // Half a chain has decided nothing.
      signal.throwIfAborted();
      const answers = await Promise.all(matching.map((gate) => ports.run(gate, seen)));
      return answers.reduce(withEveryBlock);
    };
    const said = await (ports.takeTurn?.(matching, run) ?? run());
    answer = mergeAnswers(answer, said);
    if (answer.decision === 'block') break;
    event = applyAnswer(event, said);
  }
  return answer;
}

function turnsOf(gates: Hook[]): Hook[][] {
  const turns: Hook[][] = [];
  for (const gate of gates) {
    const last = turns.at(-1);
    if (gate.parallel && last?.[0]?.parallel) last.push(gate);
    else turns.push([gate]);
  }
  return turns;
}

function withEveryBlock(earlier: HookAnswer, later: HookAnswer): HookAnswer {
  const merged = mergeAnswers(earlier, later);
  if (earlier.decision !== 'block' || later.decision !== 'block') return merged;
  return { ...merged, reason: joinContext(earlier.reason, later.reason) };
}
