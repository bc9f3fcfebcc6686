import { causeOf, CodedError, type Cause } from '../../base/codes';
import { filesNamed, knownChanges } from '../../changes/undo/chosen-changes';
import { diffOfRun, redactionFor } from '../../changes/diff/diffs';
import { MB } from '../../changes/store/limits';
import { reviewOf } from '../../changes/turns/turn-review';
import type { RunReview } from '../../changes/undo/run-review';
import { findTurn, listTurns } from '../../changes/turns/read-turns';
import { redactDetails, redactTurn } from '../../changes/turns/redact-turn';
import { undo } from '../../changes/undo/undo';
import type { LibraryApi } from '../../model/contracts/engine-questions';
import type { UndoOptions } from '../../model/runs/changes';
import type { Re2 } from '../../redaction/re2';
import type { Engine } from '../engine';

const MAX_DIFF_LENGTH = 32 * MB;

export function libraryApi(engine: () => Engine, re2: Re2): LibraryApi {
  async function withChosen<T>(
    [folder, id, { files, andLater }]: [string, string, UndoOptions],
    work: (review: RunReview, paths: string[] | undefined) => Promise<T>,
  ): Promise<T | { unavailable: Cause }> {
    const { folders, histories, redact } = engine();
    try {
      const store = folders.storeOf(folder);
      const review = reviewOf(store, folder, id);
      const { noun } = review;
      const changes = await knownChanges(review, andLater).catch((error: unknown) => {
        if (noun === 'turn' || review.folder.exists || histories.find(folder, id)) throw error;
        throw new CodedError('USAGE', `No turn or ended run has the id "${id}". Give a whole id.`);
      });
      return await work(review, filesNamed(changes, files, { cwd: folder, noun }));
    } catch (error) {
      const { code, reason } = causeOf(error, 'CANNOT_UNDO');
      return { unavailable: { code, reason: redact(reason) } };
    }
  }
  return {
    async listTurns(folder, filter) {
      const turns = await listTurns(engine().folders.storeOf(folder), folder, filter);
      return turns.map((turn) => redactTurn(turn, engine().redact));
    },
    async showTurn(folder, id) {
      const turn = await findTurn(engine().folders.storeOf(folder), folder, id);
      return turn && redactDetails(turn, engine().redact);
    },
    diff: (folder, id, options) =>
      withChosen([folder, id, options], async (review, paths) => {
        const redact = redactionFor(review, engine().config.secrets, re2);
        let diff = '';
        for await (const part of diffOfRun(review, { paths, doubtful: options.doubtful }, redact))
          if ((diff += part).length > MAX_DIFF_LENGTH)
            throw new CodedError('USAGE', 'The diff is over 32 MB. Name fewer "files".');
        return { diff };
      }),
    undoOrRedo: (folder, id, direction, options) =>
      withChosen([folder, id, options], (review, paths) =>
        undo(review, {
          direction,
          paths,
          withDoubtful: options.doubtful,
          andLater: options.andLater,
        }),
      ),
  };
}
