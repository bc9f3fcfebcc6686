// What the run page is given to draw.
import { messageOf } from '../../base/codes';
import { relativePosix } from '../../base/paths';
import type { EngineQuestions, LoadedHooks, RunFeed } from '../../host/roles';
import { describeEvent, type RunRecord } from '../../model/runs/record';
import { hookKeyOf } from '../../model/stats/figures';
import type { PageChanges, RunPage } from '../messages';
import type { Review } from '../review/review';
import { withLocalTimes } from '../times';
import { fileLinksIn, type FileLinks } from './file-links';
import { outcomeOf } from './icons';
import type { RunStore } from './run-store';

const MAX_LISTED = 500;

export interface PageSources {
  host: LoadedHooks & RunFeed & EngineQuestions;
  store: RunStore;
  review: Review;
}

export interface LinkedPage {
  page: RunPage;
  links?: FileLinks;
  /** Once the run has ended. */
  record?: RunRecord;
}

/** `known` are the links of this run's last page. */
export async function pageOf(
  id: string,
  { host, store, review }: PageSources,
  known?: FileLinks,
): Promise<LinkedPage> {
  const live = host.runs.find((run) => run.id === id);
  if (live) {
    const { state } = live.progress;
    const output = state === 'running' ? await host.ask('liveOutput', id).catch(() => '') : '';
    const { files, context } = live.event;
    const whereabouts = {
      folder: context.workspaceFolder,
      hook: host.hookAt(live.hook.key),
      files,
    };
    const links = await fileLinksIn([output], whereabouts, known);
    const linked = namesOf(links);
    return { page: { state, hook: live.hook.id, event: live.label, output, linked }, links };
  }
  const record = await store.record(id);
  if (!record) return { page: { state: 'gone' } };
  const hook = host.hookAt(hookKeyOf(record));
  // With steps, the output of commands comes before the answer, and is no Markdown.
  const hasSteps = (hook?.steps.length ?? 1) > 1;
  const { reason, retries, output, workspaceFolder: folder } = record;
  const texts = [reason ?? '', output, ...(retries ?? []).map((retry) => retry.reason)];
  const files = [...record.files, ...(record.changedFiles ?? [])];
  const links = await fileLinksIn(texts, { folder, hook, files });
  const page: RunPage = {
    state: 'ended',
    record: {
      ...record,
      reason: reason && withLocalTimes(reason),
      retries: retries?.map((retry) => ({ ...retry, reason: withLocalTimes(retry.reason) })),
      changedFiles: undefined,
      doubtfulFiles: undefined,
    },
    result: outcomeOf(record).word,
    event: describeEvent(record),
    changes: await changesOf(record, review),
    isAnswer: record.prompt !== undefined && !hasSteps,
    linked: namesOf(links),
  };
  return { page, links, record };
}

function namesOf(links: FileLinks): string[] {
  return [...links].flatMap(([name, path]) => (path === undefined ? [] : name));
}

async function changesOf(record: RunRecord, review: Review): Promise<PageChanges | undefined> {
  const paths = [...new Set([...(record.changedFiles ?? []), ...(record.doubtfulFiles ?? [])])];
  if (paths.length === 0 && record.cannotUndo === undefined) return undefined;
  const changes = await review
    .changesOf(record)
    .catch((error: unknown) => ({ unavailable: { reason: messageOf(error) } }));
  const known = 'files' in changes ? changes.files : [];
  const files = 'files' in changes ? known : paths.map((path) => ({ path }));
  return {
    files: files
      .slice(0, MAX_LISTED)
      .map((file) => ({ ...file, name: relativePosix(record.workspaceFolder, file.path) })),
    unlisted: Math.max(0, files.length - MAX_LISTED),
    canUndo: known.some(({ isUndone, notKept }) => !isUndone && notKept === undefined),
    canRedo: known.some(({ isUndone }) => isUndone),
    cannotUndo:
      'files' in changes ? changes.problem : (record.cannotUndo ?? changes.unavailable.reason),
  };
}
