// What keys, clicks and the focus mean, for every control at once.
import type { FormUpdate } from '../../src/editor/messages';
import { listen, post } from '../page';
import { model } from './model';

/** A menu that opens under the pointer keeps its release from the page. */
const PRESS_MS = 500;

export function handleInput(): void {
  addEventListener('keydown', keyHandler(), true);
  // After the first click another button may lie under the pointer, so no button takes the second.
  addEventListener(
    'click',
    (event) => {
      if (event.detail > 1 && (event.target as Element).closest('button:not(.entry)'))
        swallow(event);
    },
    true,
  );
  addEventListener('focusout', () => {
    if (model.isDrawing) return;
    if (document.hasFocus()) model.commit();
    else post({ type: 'lostFocus' });
  });
  listenBetweenClicks((update) => {
    if (update.type !== 'left') model.receive(update);
    else if (!document.hasFocus()) model.commit();
  });
}

function keyHandler(): (event: KeyboardEvent) => void {
  let undone = 0;
  addEventListener('focusout', () => (undone = 0));
  return (event) => {
    const { target, shiftKey } = event;
    const hasControl = (event.ctrlKey || event.metaKey) && !event.altKey;
    const key = event.key.toLowerCase();
    if (key === 'enter' && !event.isComposing) {
      if (target instanceof HTMLButtonElement && event.repeat) swallow(event);
      if (
        target instanceof HTMLInputElement ||
        (hasControl && target instanceof HTMLTextAreaElement)
      ) {
        undone = 0;
        model.commit();
      }
    }
    if (!hasControl) return;
    // The editor's own save and undo know only the document, which lacks what is being typed.
    const isOwnText = model.isTyping || (target as Element).id.startsWith('try-');
    if (key === 's' && !shiftKey) {
      undone = 0;
      model.save();
    } else if (key === 'z' && !shiftKey && isOwnText) {
      undone++;
      inTextBox('undo');
    } else if ((key === 'y' || (key === 'z' && shiftKey)) && (undone > 0 || isOwnText)) {
      undone = Math.max(0, undone - 1);
      inTextBox('redo');
    } else return;
    swallow(event);
  };
}

/** An error that appears or goes between press and release would move the button from under the click. */
function listenBetweenClicks(receive: (update: FormUpdate) => void): void {
  let held: FormUpdate[] | undefined;
  let timer: number | undefined;
  const releaseAfter = (ms: number): void => {
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      const updates = held ?? [];
      held = undefined;
      updates.forEach(receive);
    }, ms);
  };
  addEventListener('pointerdown', () => {
    held ??= [];
    releaseAfter(PRESS_MS);
  });
  addEventListener('pointerup', () => releaseAfter(0));
  listen((update: FormUpdate) => (held ? held.push(update) : receive(update)));
}

function inTextBox(command: 'undo' | 'redo'): void {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else reaches a text box's own history.
  document.execCommand(command);
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}
