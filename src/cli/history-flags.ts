import { InvalidArgumentError, type Command } from 'commander';
import type { RunFilter } from '../model/runs/filter';
import { RUN_STATUSES } from '../model/runs/record';

const DECISIONS = ['block', 'ask', 'allow', 'rewrite', 'pass'] as const;
const UNIT_MS: Record<string, number> = { s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7, w: 6.048e8 };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?: ?(Z|[+-]\d\d:?\d\d))?)?$/;

export type FilterFlags = Omit<RunFilter, 'text'> & { grep?: string };

export function withFilterFlags(command: Command): Command {
  command
    .option('--hook <id>', "only this hook's runs; repeat it for several", (id, all?: string[]) => [
      ...(all ?? []),
      filled(id),
    ])
    .option('--status <names>', `any of ${RUN_STATUSES.join(', ')}`, listOf(RUN_STATUSES))
    .option('--decision <names>', `any of ${DECISIONS.join(', ')}`, listOf(DECISIONS))
    .option('--session <id>', "only this session's runs, by the start of its id", filled);
  return withSinceFlag(command).option(
    '--grep <text>',
    'only the runs that hold this plain text, in any case',
    filled,
  );
}

export function withSinceFlag(command: Command): Command {
  return command.option(
    '--since <time>',
    'a duration such as 2h, or a date such as 2026-03-14',
    parseSince,
  );
}

/** An unset variable in a script would otherwise let every run through. */
export function filled(text: string): string {
  if (text === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

export function parseLimit(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1.');
}

function listOf<Name extends string>(names: readonly Name[]) {
  return (text: string, earlier: Name[] = []): Name[] => [
    ...earlier,
    ...text.split(',').map((word) => {
      const name = names.find((known) => known.toLowerCase() === word.trim().toLowerCase());
      if (name !== undefined) return name;
      throw new InvalidArgumentError(
        `It must be one of ${names.join(', ')}, or several with commas.`,
      );
    }),
  ];
}

function parseSince(text: string): number {
  const time = /^(?:\d+(?:\.\d+)?[smhdw])+$/.test(text)
    ? Date.now() - durationOf(text)
    : dateOf(text);
  if (!Number.isNaN(time)) return time;
  throw new InvalidArgumentError(
    'It must be a duration in s, m, h, d or w, such as 2h, or a date, such as 2026-03-14 or 2026-03-14T09:30.',
  );
}

function durationOf(text: string): number {
  return [...text.matchAll(/([\d.]+)(\D)/g)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? NaN),
    0,
  );
}

/** In local time, unless it names a zone. `Date` alone would take February 30 for a day in March. */
function dateOf(text: string): number {
  const [, day = '', time = '00:00', zone = ''] = DATE.exec(text) ?? [];
  const midnight = new Date(`${day}T00:00Z`);
  const exists = !Number.isNaN(midnight.getTime()) && midnight.toISOString().startsWith(day);
  return day && exists ? Date.parse(`${day}T${time}${zone}`) : NaN;
}
