import { pacer } from '../../base/pace';
import { matchesFilter, type RunFilter } from '../../model/runs/filter';
import { summaryOf, type RunSummary } from '../../model/runs/record';
import { isRoutine } from '../../model/runs/row';
import type { History } from './history';

/** Newest first: up to `limit` routine runs that the filter lets through, and up to `limit` others. */
export async function searchHistories(
  histories: History[],
  limit: number,
  filter: RunFilter = {},
): Promise<RunSummary[]> {
  const routine: RunSummary[] = [];
  const others: RunSummary[] = [];
  const places = new Map<RunSummary, number>();
  const pace = pacer();
  for (const history of histories) {
    const [routineEnd, othersEnd] = [routine.length + limit, others.length + limit];
    try {
      for (const record of history.latest('', filter.since)) {
        const [found, end] = isRoutine(record) ? [routine, routineEnd] : [others, othersEnd];
        if (found.length < end && matchesFilter(record, filter)) {
          const summary = summaryOf(record);
          found.push(summary);
          places.set(summary, places.size);
        }
        if (routine.length === routineEnd && others.length === othersEnd) break;
        await pace();
      }
    } catch {
      // Storing has said, or will say, what is wrong with the history.
    }
  }
  const newestFirst = (a: RunSummary, b: RunSummary): number =>
    Date.parse(b.endedAt) - Date.parse(a.endedAt) || (places.get(a) ?? 0) - (places.get(b) ?? 0);
  return [routine, others]
    .flatMap((found) => found.sort(newestFirst).slice(0, limit))
    .sort(newestFirst);
}
