// A turn is stored redacted. This hides the secrets of the patterns that were added since.
import type { Turn, TurnDetails } from '../../model/runs/turn';

type Redact = (text: string) => string;

export function redactTurn(turn: Turn, redact: Redact): Turn {
  return {
    ...turn,
    prompt: redact(turn.prompt),
    changedFiles: turn.changedFiles.map((path) => redact(path)),
    doubtfulFiles: turn.doubtfulFiles?.map((path) => redact(path)),
    cannotUndo: turn.cannotUndo && redact(turn.cannotUndo),
  };
}

export function redactDetails(turn: TurnDetails, redact: Redact): TurnDetails {
  const redactInput = (input: Record<string, unknown>): Record<string, unknown> =>
    Object.fromEntries(Object.entries(input).map(([name, text]) => [name, redact(String(text))]));
  return {
    ...redactTurn(turn, redact),
    callList: turn.callList.map((call) => ({
      ...call,
      tool: redact(call.tool),
      toolInput: call.toolInput && redactInput(call.toolInput),
      reason: call.reason && redact(call.reason),
      changedFiles: call.changedFiles.map((path) => redact(path)),
    })),
    refs: turn.refs.map(({ name, from, to, command }) => ({
      name: redact(name),
      from: from && redact(from),
      to: to && redact(to),
      command: redact(command),
    })),
  };
}
