import { messageOf } from '../../base/codes';
import { noteOn } from '../../git/aside/notes';
import type { StagedView } from '../../git/aside/staged-view';
import type { HookAnswer } from '../../model/answers/answer';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { Hook } from '../../model/hooks/hook';

/** What a gate's run counts as, and whether it came to its own end. */
export interface GateResult {
  answer: HookAnswer;
  hasFinished: boolean;
}

/** How often gates run before a commit that keeps changing under them is blocked. */
export const MAX_RUNS = 3;

/** The gates of one commit. A gate's answer counts only if it had the staged text for all of its run. */
export class CommitGates {
  /** Set once someone other than a gate has staged something. All gates must then start over. */
  isOutdated = false;
  private unfinished = 0;
  /** The files that the editor says it has saved during this run of a gate. */
  private readonly saved = new Set<string>();

  constructor(
    private readonly view: StagedView,
    private readonly mayStage: () => boolean,
  ) {}

  /** Whether a gate was stopped, so that its processes may still be dying. */
  get wasCutShort(): boolean {
    return this.unfinished > 0;
  }

  personWrote(paths: string[]): void {
    for (const path of paths) this.saved.add(this.view.nameOf(path));
  }

  /** For each run of a gate. */
  async follow(start: () => Promise<GateResult>): Promise<HookAnswer> {
    this.unfinished++;
    const { answer, hasFinished } = await start();
    if (hasFinished) this.unfinished--;
    return answer;
  }

  /** For one gate, or several that run side by side. `run` runs them all once. */
  async takeTurn(gates: Hook[], run: () => Promise<HookAnswer>): Promise<HookAnswer> {
    const { view } = this;
    const fixer = gates.find(({ stageFixes }) => stageFixes);
    await view.showAgain(await view.changed(), { isEdit: true });
    for (let runs = 1; ; runs++) {
      if (await this.isRestaged()) return { decision: 'block' };
      if (fixer) await view.beforeFixer();
      await view.index.forgetGates();
      this.saved.clear();
      const { unfinished } = this;
      const answer = await run();
      if (await this.isRestaged({ hasGateRun: true })) return { decision: 'block' };
      // It may have been stopped in the middle of a file.
      if (this.unfinished > unfinished || !this.mayStage()) {
        if (!fixer || objects(answer)) return answer;
        return mergeAnswers(answer, {
          systemMessage: `No fix of the hook "${fixer.id}" is staged.`,
        });
      }
      const changed = await view.changed();
      const doubtful = await this.doubtfulAmong(changed, fixer);
      if (doubtful.length === 0 && fixer) return this.withFixes(fixer, changed, answer);
      if (doubtful.length === 0)
        return mergeAnswers(answer, notStaged(await view.differing(changed), gates));
      if (runs === MAX_RUNS) return keptChanging(doubtful, gates);
      await view.showAgain(changed, { isEdit: false });
    }
  }

  /** Whether someone other than a gate has changed what is staged. */
  async isRestaged({ hasGateRun = false } = {}): Promise<boolean> {
    const { view } = this;
    const names = await view.index.restaged();
    if (names.length === 0) return this.isOutdated;
    if (hasGateRun && (await view.index.hasGateStaged())) view.followGate(names);
    else this.isOutdated = true;
    return this.isOutdated;
  }

  /** The changes that may be a save, so that the gate may not have seen the staged text. */
  private async doubtfulAmong(changed: string[], fixer: Hook | undefined): Promise<string[]> {
    const unclaimed = changed.filter((name) => !this.saved.has(name));
    const doubtful = changed.filter((name) => this.saved.has(name));
    const repeated = await this.view.repeated(unclaimed);
    // A model does not make the same change twice, so a second run would show nothing.
    if (fixer?.steps.some(({ type }) => type === 'prompt')) return doubtful;
    for (const name of unclaimed)
      if (!repeated.has(name) && !(fixer && (await this.view.isPlainFix(name))))
        doubtful.push(name);
    return doubtful;
  }

  private async withFixes({ id }: Hook, names: string[], answer: HookAnswer): Promise<HookAnswer> {
    const { view } = this;
    if (objects(answer)) {
      await view.noteFixes(names);
      return answer;
    }
    try {
      await view.stageFixes(names);
      const [systemMessage] = noteOn(
        view.stagedNames.filter((name) => view.exposed.has(name)),
        (list) =>
          `No fix of the hook "${id}" is staged in ${list}, as unstaged changes would go with it.`,
      );
      return mergeAnswers(answer, { systemMessage });
    } catch (error) {
      const reason = `The fixes of the hook "${id}" could not be staged. ${messageOf(error)}`;
      return mergeAnswers(answer, { decision: 'block', reason });
    }
  }
}

/** git can ask nobody, so an `ask` stops it too. */
export function objects({ decision }: HookAnswer): boolean {
  return decision === 'block' || decision === 'ask';
}

function idsOf(gates: Hook[]): string {
  return gates.map(({ id }) => `"${id}"`).join(', ');
}

function notStaged(names: string[], gates: Hook[]): HookAnswer {
  const [systemMessage] = noteOn(
    names,
    (list) =>
      `${list} changed in each run of ${idsOf(gates)}, and that change is not staged. If it is a fix, give the hook "stageFixes": true.`,
  );
  return { systemMessage };
}

function keptChanging(names: string[], gates: Hook[]): HookAnswer {
  const [reason] = noteOn(
    names,
    (list) =>
      `${list} kept changing while ${idsOf(gates)} ran, so the staged text could not be judged. Commit again when nothing writes to it.`,
  );
  return { decision: 'block', reason };
}
