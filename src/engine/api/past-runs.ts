import { RunReview } from '../../changes/run-review';
import { findTurn, listTurns } from '../../changes/turns/read-turns';
import type { ChangesApi, HistoryApi } from '../../model/contracts/engine-questions';
import type { Re2 } from '../../redaction/re2';
import type { Engine } from '../engine';
import { activityOf } from '../history/activity';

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
    new RunReview(engine().folders.storeOf(folder), folder, id);
  return {
    turns: (folder, filter) =>
      listTurns(engine().folders.storeOf(folder), folder, filter, { isQuick: true }),
    turn: (folder, id) => findTurn(engine().folders.storeOf(folder), folder, id, { isQuick: true }),
    changes: (folder, id) => review(folder, id).changes(),
    fileVersions: (folder, id, path) =>
      review(folder, id).versions(path, engine().config.secrets, re2),
    undo: async (folder, id, request) =>
      review(folder, id).undo(request, await engine().host.call('unsavedFiles')),
    beforeSave: (path) => engine().writers.beforeSave(path),
    catchUp: (document) => engine().writers.catchUp(document),
    caughtUp: (path, version) => engine().writers.documents.caughtUp(path, version),
  };
}
