import { sidesOf } from '../../changes/diff/diffs';
import { reviewOf } from '../../changes/turns/turn-review';
import type { RunReview } from '../../changes/undo/run-review';
import { previewUndo } from '../../changes/undo/preview';
import { undo } from '../../changes/undo/undo';
import type { ChangesApi, HistoryApi } from '../../model/contracts/engine-questions';
import type { Re2 } from '../../redaction/re2';
import type { Engine } from '../engine';
import { activityOf } from '../history/activity';
import { TurnPages } from '../turns/turn-pages';

/** A diff of many files hands them all to the editor's host at once. */
const MAX_LENGTH_AMONG_MANY = 400_000;

export function historyApi(engine: () => Engine): HistoryApi {
  return {
    pastRuns: (folders, limit, filter) => engine().histories.search(folders, limit, filter),
    pastRun: (folder, id) => engine().histories.find(folder, id),
    appendedRuns: (path, start) => engine().histories.appended.read(path, start),
    activity: (since) => activityOf(engine().config, since),
    liveOutput: (id) => engine().attempts.liveOutput(id),
  };
}

export function changesApi(engine: () => Engine, re2: Re2): ChangesApi {
  const review = (folder: string, id: string): RunReview =>
    reviewOf(engine().folders.storeOf(folder), folder, id);
  const pages = new TurnPages(
    (folder) => engine().folders.storeOf(folder),
    (text) => engine().redact(text),
  );
  return {
    turnList: (folders, limit, search) => pages.list(folders, limit, search),
    turnPage: (folder, id, request) => pages.page(folder, id, request),
    changes: (folder, id) => review(folder, id).changes(),
    async fileVersions(folder, id, path, isOneOfMany) {
      const versions = await sidesOf(review(folder, id), path, engine().config.secrets, re2);
      const length = 'before' in versions ? versions.before.length + versions.after.length : 0;
      return isOneOfMany && length > MAX_LENGTH_AMONG_MANY
        ? { notShown: 'It is long. Open it from its row in the Runs view.' }
        : versions;
    },
    previewUndo: (folder, id, request) => previewUndo(review(folder, id), request),
    undo: async (folder, id, request) =>
      undo(review(folder, id), request, await engine().host.call('unsavedFiles')),
    beforeSave: (path) => engine().writers.beforeSave(path),
    catchUp: (document) => engine().writers.catchUp(document),
    caughtUp: (...args) => engine().writers.caughtUp(...args),
  };
}
