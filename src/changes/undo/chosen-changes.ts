import { resolve } from 'node:path';
import { CodedError, errorOf } from '../../base/codes';
import { isInside, relativePosix } from '../../base/paths';
import { suggest } from '../../base/suggest';
import type { KnownChanges } from '../../model/runs/changes';
import { ownPath } from '../store/content';
import type { RunReview } from './run-review';

/** What a run or a turn changed, perhaps with the later turns: a file is then listed once for each. */
export async function knownChanges(review: RunReview, andLater = false): Promise<KnownChanges> {
  const known: KnownChanges = { files: [] };
  for (const each of review.withLater(andLater)) {
    const changes = await each.changes();
    if ('unavailable' in changes) throw errorOf(changes.unavailable);
    known.files = known.files.concat(changes.files);
    known.problem ??= changes.problem;
  }
  return known;
}

/** The changed files that have one of these names, taken from `cwd`, or lie in such a folder. */
export function filesNamed(
  { files }: KnownChanges,
  names: string[] | undefined,
  { cwd, noun }: { cwd: string; noun: string },
): string[] | undefined {
  const all = [...new Set(files.map(({ path }) => path))];
  return names?.flatMap((name) => {
    const wanted = ownPath(resolve(cwd, name));
    const found = all.filter((path) => isInside(wanted, ownPath(path)));
    if (found.length > 0) return found;
    const known = all.map((path) => relativePosix(cwd, path));
    throw new CodedError('USAGE', `The ${noun} did not change "${name}". ${suggest(name, known)}`);
  });
}
