import { textOf } from '../base/json';
import { isDialectName } from '../model/agents';
import { printable } from '../model/runs/log';
import type { RunRecord } from '../model/runs/record';
import { describeRun, isGrant, oneLine, resultOf, targetOf } from '../model/runs/row';
import { describeUsage } from '../model/runs/usage';
import { printTable } from './print';

const MAX_TARGET = 70;
const SHORT_ID = 8;

/** `all` is the history that the records were taken from. */
export function printRunTable(records: RunRecord[], all: RunRecord[]): void {
  const sessions = shortIdsOf(all.flatMap(({ session }) => session ?? []));
  const rows = records.map((record) => rowOf(record, sessions));
  printTable([['RUN', 'STARTED', 'FROM', 'HOOK', 'ON', 'STATUS', 'MS'], ...rows]);
}

export function printRun(record: RunRecord): void {
  const { prompt, output, toolInput, rewrite = {}, usage, files, ...fields } = record;
  const rows = {
    ...fields,
    decision: answerOf(record),
    usage: usage && describeUsage(usage),
    files: files.join(', '),
  };
  printTable(
    Object.entries(rows).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, oneLine(textOf(value))]],
    ),
  );
  const sections = {
    Arguments: toolInput && linesOf(toolInput),
    'Rewritten arguments': rewrite.updatedInput && linesOf(rewrite.updatedInput),
    'Rewritten result': rewrite.updatedOutput,
    'Result, without running the tool': rewrite.result,
    'Rewritten message': rewrite.commitMessage,
    Prompt: prompt,
    Output: output,
  };
  for (const [title, value] of Object.entries(sections))
    if (value !== undefined) console.log(printable(`\n${title}:\n${textOf(value)}`));
}

function rowOf(record: RunRecord, sessions: Map<string, string>): string[] {
  const { id, startedAt, endedAt, hook, trigger, status, code } = record;
  const on = `${targetOf(record) === undefined ? '' : `${trigger} `}${describeRun(record, MAX_TARGET)}`;
  const decision = decisionOf(record);
  return [
    id.slice(0, SHORT_ID),
    startedAt,
    originOf(record, sessions),
    hook,
    on,
    [status, code && `(${code})`, decision && `→ ${decision}`, filesOf(record)]
      .filter(Boolean)
      .join(' '),
    String(Date.parse(endedAt) - Date.parse(startedAt)),
  ];
}

function filesOf({ changedFiles, doubtfulFiles }: RunRecord): string | undefined {
  const parts = [
    changedFiles && `${changedFiles.length} changed`,
    doubtfulFiles && `${doubtfulFiles.length} doubtful`,
  ].filter(Boolean);
  return parts.length > 0 ? `[${parts.join(', ')}]` : undefined;
}

/** Each id as far as tells it from the others. Codex's begin with the time, so eight characters may not. */
export function shortIdsOf(ids: string[]): Map<string, string> {
  const sorted = [...new Set(ids)].sort();
  return new Map(
    sorted.map((id, index) => {
      const isShared = (start: string): boolean =>
        [sorted[index - 1], sorted[index + 1]].some((other) => other?.startsWith(start));
      let length = SHORT_ID;
      while (length < id.length && isShared(id.slice(0, length))) length++;
      return [id, id.slice(0, length)];
    }),
  );
}

function originOf({ source, session = '' }: RunRecord, sessions: Map<string, string>): string {
  if (source === undefined) return '-';
  const hasSessions = isDialectName(source) || source === 'runner' || source === 'api';
  return oneLine(hasSessions ? `${source} ${sessions.get(session) ?? ''}` : source);
}

function answerOf(record: RunRecord): string | undefined {
  if (record.decision !== 'allow' || isGrant(record)) return record.decision;
  return resultOf(record) === 'warned' ? 'warn' : 'pass';
}

function decisionOf(record: RunRecord): string | undefined {
  const { rewrite, continue: goesOn } = record;
  const answer = answerOf(record);
  const more = [rewrite && 'rewrite', goesOn === false && 'end turn'].filter(Boolean);
  return [answer === 'pass' && more.length > 0 ? '' : answer, ...more].filter(Boolean).join(', ');
}

/** Every line is indented, and a value's later lines get a bar, so that none can pass for another argument. */
function linesOf(input: Record<string, unknown>): string {
  return Object.entries(input)
    .map(([name, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      return `  ${oneLine(name)}: ${text.replace(/\r?\n/g, '\n    | ')}`;
    })
    .join('\n');
}
