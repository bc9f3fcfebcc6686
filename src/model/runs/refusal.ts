import type { Cause } from '../../base/codes';
import { at } from '../../base/json';
import { CALLER_NAMES } from '../callers';
import type { EventFields } from '../events/event';
import type { Trigger } from '../triggers';
import type { RunRecord } from './record';

/** Stands where a hook's id would. */
export const NO_GATE = '(no gate)';

/** The tools whose names are ours, and so need no redaction. */
const COMMON_TOOLS = ['Bash', 'Read', 'Write', 'Edit', 'Grep', 'Glob', 'WebFetch', 'WebSearch'];

/** What can be said of a call by those who cannot redact. */
export type Gist = Pick<RunRecord, 'source' | 'subject'>;

/** It holds only words of our own, whatever it is given. */
export function gistOf(source: unknown, tool: unknown): Gist {
  return {
    source: CALLER_NAMES.find((name) => name === source),
    subject: COMMON_TOOLS.find((name) => name === tool),
  };
}

export function gistOfCall(fields: EventFields | undefined): Gist {
  return gistOf(fields?.context?.source, at(fields, 'tool_name'));
}

interface RefusedCall
  extends Gist, Partial<Pick<RunRecord, 'event' | 'hookFile' | 'session' | 'toolInput'>> {
  trigger: Trigger;
  workspaceFolder: string;
}

/** The record of a call that was blocked because its gates could not answer. Its text must be safe. */
export function refusalRecord(call: RefusedCall, { code, reason }: Cause): RunRecord {
  // The global is loaded on first use, where an import would slow each `dispatch`.
  const id = crypto.randomUUID();
  const now = new Date().toISOString();
  return {
    id,
    hook: NO_GATE,
    hookFile: '',
    event: id,
    files: [],
    ...call,
    status: 'skipped',
    attempts: 0,
    queuedAt: now,
    startedAt: now,
    endedAt: now,
    output: '',
    decision: 'block',
    code,
    reason,
  };
}
