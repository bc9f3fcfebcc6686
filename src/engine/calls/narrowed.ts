import { join } from 'node:path';
import { needsFiles } from '../../../workers/no-files';
import type { HookEvent } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import type { Catalog } from '../matching/catalog';
import { repositoryIn } from './complete-event';

/**
 * A commit's event with only these files, if the fixer would do the same to them without the others.
 * A command that takes `${files}` must, as a long list is split over several calls in any case.
 */
export function narrowed(
  event: HookEvent,
  names: string[],
  fixer: Hook,
  catalog: Catalog,
): HookEvent | undefined {
  if (!fixer.steps.every((_step, index) => needsFiles({ hook: fixer, runners: [] }, index)))
    return undefined;
  const wanted = new Set(names.map((name) => join(repositoryIn(event).root, name)));
  const part = { ...event, files: event.files.filter((file) => wanted.has(file)) };
  return catalog.viewFor(fixer, part).files.length === names.length ? part : undefined;
}
