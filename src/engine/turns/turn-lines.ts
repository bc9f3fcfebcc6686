// What a turn's log says of its prompt and its calls: redacted, and then cut.
import { textOf } from '../../base/json';
import type { TurnLine } from '../../changes/store/turn-log';
import type { DialectName } from '../../model/agents';
import type { HookAnswer } from '../../model/answers/answer';
import type { HookEvent } from '../../model/events/event';
import type { GateReport } from '../../model/runs/gate-report';
import type { Audit } from '../../model/runs/live-run';
import { mainArgumentOf } from '../../model/runs/main-argument';
import type { Redactor } from '../../redaction/redactor';
import type { ToolEvent } from './reach';

const PROMPT_LENGTH = 200;
const REASON_LENGTH = 500;

export interface LineSources {
  redactor(): Redactor;
  auditOf(event: HookEvent): Audit;
}

export function firstLine(
  event: HookEvent,
  agent: DialectName,
  prompt: string,
  sources: LineSources,
): TurnLine {
  const { session = '' } = sources.auditOf(event);
  return {
    type: 'begin',
    agent,
    session,
    prompt: sources.redactor().redactStart(textOf(prompt), PROMPT_LENGTH),
  };
}

export function callLine(
  event: ToolEvent,
  { decision, reason }: HookAnswer,
  reports: GateReport[],
  sources: LineSources,
): TurnLine {
  const gates = reports.map(({ run, hook, state }) => ({ run, hook, state }));
  const line = { type: 'call', id: nameOfCall(event), gates } as const;
  if (event.hook_event_name === 'PostToolUse') return line;
  const redactor = sources.redactor();
  const objects = decision === 'block' || decision === 'ask';
  return {
    ...line,
    at: Date.now(),
    tool: redactor.redactStart(textOf(event.tool_name), PROMPT_LENGTH),
    toolInput: mainArgumentOf(sources.auditOf(event).toolInput ?? {}),
    ...(objects && { decision, reason: reason && redactor.redactStart(reason, REASON_LENGTH) }),
  };
}

export function nameOfCall({ tool_use_id }: ToolEvent): string {
  return textOf(tool_use_id).slice(0, PROMPT_LENGTH);
}
