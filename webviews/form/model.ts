import { at, listAt, textAt } from '../../src/base/json';
import { uniqueName } from '../../src/base/unique-name';
import { notInUse } from '../../src/editor/form/drafts';
import { applyEdits } from '../../src/editor/form/form-edits';
import type {
  Draft,
  FormEdit,
  FormProblem,
  FormRequest,
  FormUpdate,
  Trial,
} from '../../src/editor/messages';
import type { JsonPath } from '../../src/model/hooks/diagnostic';
import { getState, post, setState } from '../page';
import { follow, isSame, isWithin } from './follow';
import { Shelf } from './shelf';

export const FILE_SETTINGS = -1;

/**
 * What the form shows. An edit is made here at once, so that the next builds on it, and in the
 * document, which has the last word. Typing is a draft, since auto-save would run half a command.
 */
class FormModel {
  /** The last version that parsed. */
  json: unknown = undefined;
  problems: FormProblem[] = [];
  isLoaded = false;
  isBroken = false;
  isDirty = false;
  /** A field that loses the focus meanwhile was not left by the user. */
  isDrawing = false;
  /** A hook's index, or `FILE_SETTINGS`. */
  selected = getState()?.selected ?? 0;
  /** Counts the selections. A hook that only moves keeps its controls, and so the focus. */
  visit = 0;
  drafts: Draft[] = [];
  readonly shelf = new Shelf();
  trial: (Trial & { id: string }) | undefined;
  /** Whether Try it shows its questions, and what was typed there. */
  isAsking = false;
  readonly answers: Record<string, string> = {};
  /** Set by the page. */
  draw = (): void => undefined;
  private wanted: string | undefined;
  private sent = 0;

  get hooks(): unknown[] {
    return listAt(this.json, 'hooks');
  }

  get isTyping(): boolean {
    return this.drafts.some(({ state }) => state === 'typing');
  }

  valueAt(path: JsonPath): unknown {
    return at(this.json, ...path);
  }

  has(path: JsonPath): boolean {
    return this.valueAt(path) !== undefined;
  }

  problemsAt(path: JsonPath, depth: 'exactly' | 'within'): FormProblem[] {
    return this.problems.filter(
      (problem) =>
        (depth === 'within' || problem.path.length === path.length) && isWithin(problem.path, path),
    );
  }

  /** Those at this path that none of the fields for these keys shows. */
  problemsBeside(path: JsonPath, keys: string[]): FormProblem[] {
    return this.problemsAt(path, 'within').filter(
      (problem) => !keys.includes(String(problem.path[path.length])),
    );
  }

  draftAt(path: JsonPath): Draft | undefined {
    return this.drafts.find((draft) => draft.state !== 'lost' && isSame(draft.path, path));
  }

  draftsOf(index: number): Draft[] {
    return this.drafts.filter(({ path, state }) => state !== 'lost' && pageOf(path) === index);
  }

  needsAttention(path: JsonPath): boolean {
    const hasDraft = this.drafts.some(
      (draft) => draft.state === 'kept' && isWithin(draft.path, path),
    );
    return hasDraft || this.problemsAt(path, 'within').length > 0;
  }

  receive(update: FormUpdate): void {
    if (update.type === 'trial') this.trial = update;
    if (update.type === 'select') this.wanted = update.id;
    if (update.type === 'drafts') this.drafts = update.drafts;
    // A version without all of our edits would undo them on the screen.
    if (update.type === 'document' && update.applied >= this.sent) {
      const { json, problems, isDirty } = update;
      Object.assign(this, { problems, isDirty, isLoaded: true, isBroken: json === undefined });
      if (json === undefined) this.setDrafts(this.drafts.map(notInUse));
      else if (!isSame(json, this.json)) this.adopt(json, true);
    }
    const index = this.indexOf(this.wanted);
    if (index >= 0) this.select(index);
    this.redraw();
  }

  select(index: number): void {
    this.commit();
    this.wanted = undefined;
    if (index !== this.selected) this.turnPage();
    this.selected = index;
    setState({ selected: index });
    this.redraw();
  }

  type(path: JsonPath, text: string, edit: FormEdit | undefined): void {
    const others = this.drafts.filter((draft) => draft !== this.draftAt(path));
    const wasSet = this.has(path);
    const draft: Draft = { path, hookId: this.hookIdAt(path), text, wasSet, edit, state: 'typing' };
    this.setDrafts([...others.map(notInUse), draft]);
    this.redraw();
  }

  /** The user is back in a field that has a draft. */
  resume(path: JsonPath): void {
    const draft = this.draftAt(path);
    if (draft?.state === 'kept') this.type(path, draft.text, draft.edit);
  }

  discard(draft: Draft | undefined): void {
    this.setDrafts(this.drafts.filter((other) => other !== draft));
    this.redraw();
  }

  /** The field in use takes effect, as one step for undo. Text that is no value stays a draft. */
  commit(): void {
    const draft = this.drafts.find(({ state }) => state === 'typing');
    if (!draft) return;
    const others = this.drafts.filter((other) => other !== draft);
    if (draft.edit) this.send([draft.edit], others);
    else this.setDrafts([...others, notInUse(draft)]);
    this.redraw();
  }

  edit(...edits: FormEdit[]): void {
    this.commit();
    this.send(edits, this.drafts);
    this.redraw();
  }

  ask(request: FormRequest): void {
    this.commit();
    post(request);
  }

  save(): void {
    this.commitPage();
    post({ type: 'save' });
  }

  try(given: Record<string, unknown>): void {
    this.commitPage();
    if (this.draftsOf(this.selected).length > 0) {
      this.refuseTrial('Finish the field that is not applied first.');
      return;
    }
    this.showTrial({ isRunning: true, status: 'Running…' });
    post({ type: 'try', id: this.trial?.id ?? '', given });
  }

  refuseTrial(status: string): void {
    this.showTrial({ isRunning: false, status });
  }

  startAsking(): void {
    this.isAsking = true;
    this.redraw();
  }

  answer(key: string, text: string): void {
    this.answers[key] = text;
    this.redraw();
  }

  addHook(): void {
    this.commit();
    const id = uniqueName('new-hook', new Set(this.hooks.map((hook) => textAt(hook, 'id'))));
    this.edit({
      type: 'append',
      path: ['hooks'],
      value: { id, trigger: 'FileSave', command: 'echo Saved ${relativeFile}' },
    });
    this.select(this.hooks.length - 1);
  }

  /** To save or try is to confirm all that is on the screen. */
  private commitPage(): void {
    if (this.isBroken) return;
    this.commit();
    const next = (): Draft | undefined => this.draftsOf(this.selected).find(({ edit }) => edit);
    for (let draft = next(); draft; draft = next()) {
      this.resume(draft.path);
      this.commit();
    }
  }

  private showTrial(trial: Trial): void {
    this.trial = { ...trial, id: this.hookIdAt(['hooks', this.selected]) ?? '' };
    this.redraw();
  }

  private send(edits: FormEdit[], drafts: Draft[]): void {
    this.sent++;
    post({ type: 'edit', edits, hookId: this.hookIdAt(edits[0]?.path ?? []) });
    this.isDirty = true;
    const json: unknown = JSON.parse(applyEdits(JSON.stringify(this.json), edits));
    this.adopt(
      json,
      edits.some(({ type }) => type !== 'set'),
      drafts,
    );
  }

  /** Takes another version of the file. The selection, the drafts and the shelf stay with their hooks. */
  private adopt(json: unknown, mayHaveMoved: boolean, drafts = this.drafts): void {
    const before = this.json;
    this.json = json;
    const moved = (path: JsonPath): JsonPath | undefined =>
      mayHaveMoved && before !== undefined ? follow(path, before, json) : path;
    this.shelf.move(moved);
    if (this.selected !== FILE_SETTINGS) {
      const index = moved(['hooks', this.selected])?.[1];
      if (index === undefined) this.turnPage();
      this.selected = Math.min(Number(index ?? this.selected), Math.max(0, this.hooks.length - 1));
      setState({ selected: this.selected });
    }
    // The drafts of an earlier page have only an id to go by.
    const placeOf = ({ path, hookId }: Draft): JsonPath | undefined =>
      before === undefined && hookId !== undefined
        ? path.with(1, this.indexOf(hookId))
        : moved(path);
    this.setDrafts(drafts.map((draft) => this.placed(draft, placeOf(draft))));
  }

  private placed(draft: Draft, path: JsonPath | undefined): Draft {
    if (draft.state === 'lost') return draft;
    // A field of a group, such as `when`, is there without the group. Any other needs its owner.
    const depth = draft.path[0] === 'runners' ? 2 : draft.path.findLastIndex(Number.isInteger) + 1;
    if (!path || this.valueAt(draft.wasSet ? path : path.slice(0, depth)) === undefined)
      return { ...draft, state: 'lost' };
    return {
      ...draft,
      path,
      hookId: this.hookIdAt(path),
      edit: draft.edit && { ...draft.edit, path },
    };
  }

  /** The extension has them all, as the page may be closed without notice. */
  private setDrafts(drafts: Draft[]): void {
    if (!isSame(drafts, this.drafts)) post({ type: 'drafts', drafts });
    this.drafts = drafts;
  }

  private turnPage(): void {
    this.visit++;
    this.isAsking = false;
  }

  private indexOf(id: string | undefined): number {
    return id === undefined ? -1 : this.hooks.findIndex((hook) => textAt(hook, 'id') === id);
  }

  private hookIdAt(path: JsonPath): string | undefined {
    return textAt(this.hooks[pageOf(path)], 'id');
  }

  private redraw(): void {
    if (this.isDrawing) return;
    this.isDrawing = true;
    try {
      this.draw();
      // The caret goes with a step that has moved.
      const path = this.drafts.find(({ state }) => state === 'typing')?.path;
      if (path && document.hasFocus()) document.getElementById(path.join('.'))?.focus();
    } finally {
      this.isDrawing = false;
    }
  }
}

/** A page shows one file. */
export const model = new FormModel();

function pageOf([key, index]: JsonPath): number {
  return key === 'hooks' && typeof index === 'number' ? index : FILE_SETTINGS;
}
