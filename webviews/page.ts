import { render, type ComponentChild } from 'preact';
import type { ActivityRequest, FormRequest, RunPageRequest } from '../src/editor/messages';

const editor = acquireVsCodeApi<{ selected?: number }>();

export const getState = editor.getState.bind(editor);
export const setState = editor.setState.bind(editor);

export function post(request: FormRequest | RunPageRequest | ActivityRequest): void {
  editor.postMessage(request);
}

/** Hears the extension, and tells it that the page is up. */
export function listen(listener: (message: never) => void): void {
  addEventListener('message', ({ data }) => listener(data as never));
  post({ type: 'ready' });
}

export function draw(content: ComponentChild): void {
  render(content, document.getElementById('page') ?? document.body);
}
