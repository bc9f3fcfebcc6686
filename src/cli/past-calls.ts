// The tool calls that are on record. The history has those that some hook ran on, and the turns have them all.
import { stateRoot } from '../base/state-folder';
import { Store } from '../changes/store/store';
import { TurnLog } from '../changes/store/turn-log';
import { readTurn } from '../changes/turns/read-turns';
import { REPLAYED_TRIGGERS, type PastCall } from '../model/hooks/replay';
import { isAbridged } from '../model/runs/main-argument';
import type { RunRecord } from '../model/runs/record';
import type { Turn, TurnCall } from '../model/runs/turn';
import { readRuns } from './read-history';

interface TimedCall {
  /** In milliseconds since the epoch. */
  at: number;
  call: PastCall;
}

/** Oldest first. */
export async function pastCalls(workspace: string, since = 0): Promise<TimedCall[]> {
  const runs = await readRuns(workspace);
  const byEvent = new Map<string, TimedCall>();
  for (const run of runs.toSorted((a, b) => a.queuedAt.localeCompare(b.queuedAt))) {
    const timed = byEvent.get(run.event) ?? callOfRun(run);
    if (!timed) continue;
    byEvent.set(run.event, timed);
    const { hook, decision, rewrite } = run;
    timed.call.answers.push({ hook, decision, updatedInput: rewrite?.updatedInput });
  }
  const inHistory = new Set(
    runs.flatMap(({ trigger, turn, call }) => (trigger === 'PreToolUse' ? `${turn} ${call}` : [])),
  );
  const ofTurns = TurnLog.allIn(Store.of(stateRoot(), workspace)).flatMap((log) => {
    const [turn, details] = readTurn(log, workspace) ?? [];
    const unseen = details?.callList.filter(({ id }) => !inHistory.has(`${log.id} ${id}`));
    return turn && unseen ? unseen.map((call) => callOfTurn(call, turn)) : [];
  });
  return [...byEvent.values(), ...ofTurns]
    .filter(({ at }) => at >= since)
    .sort((a, b) => a.at - b.at);
}

function callOfRun(run: RunRecord): TimedCall | undefined {
  const { source, subject: tool, toolInput: input } = run;
  const trigger = REPLAYED_TRIGGERS.find((name) => name === run.trigger);
  if (!trigger || !tool || !input) return undefined;
  return { at: Date.parse(run.queuedAt), call: { trigger, source, tool, input, answers: [] } };
}

/** A turn keeps only the main argument, and cuts a long one in its middle. */
function callOfTurn(call: TurnCall, { agent: source }: Turn): TimedCall {
  const { at, tool, toolInput = {}, decision, gates } = call;
  const input = Object.fromEntries(
    Object.entries(toolInput).map(([key, text]) => [
      key,
      typeof text === 'string' && isAbridged(text) ? `${text}…` : text,
    ]),
  );
  const answers = decision ? [{ hook: gates.at(-1)?.hook ?? '(no gate)', decision }] : [];
  return { at, call: { trigger: 'PreToolUse', source, tool, input, answers } };
}
