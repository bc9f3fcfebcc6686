// The files that a run changed, each with its diff and its Undo.
import type { JSX } from 'preact';
import type { PageChanges } from '../../src/editor/messages';
import { post } from '../page';
import { inOrder } from './parts';

export function Changes({ id, changes }: { id: string; changes: PageChanges }): JSX.Element {
  const { files, unlisted, canUndo, canRedo, cannotUndo } = changes;
  return (
    <section class="changes" aria-label="Changed files">
      <div class="bar heading">
        <h2>Changed files</h2>
        <span class="spacer" />
        {canUndo && <Action type="undo" id={id} label="Undo all" />}
        {canRedo && <Action type="redo" id={id} label="Redo all" />}
      </div>
      {cannotUndo !== undefined && (
        <p class="callout warned">
          {canUndo || canRedo ? 'Not all of this run can be undone.' : 'This run cannot be undone.'}{' '}
          {cannotUndo}
        </p>
      )}
      <ul>
        {files.map((file) => (
          <File key={file.path} id={id} file={file} />
        ))}
      </ul>
      {unlisted > 0 && <p class="muted">And {unlisted} more.</p>}
    </section>
  );
}

function File({ id, file }: { id: string; file: PageChanges['files'][number] }): JSX.Element {
  const { path, name, kind, isUndone, doubt, notKept } = file;
  return (
    <li>
      <div class="bar">
        <button class="link" onClick={() => post({ type: 'openFile', path })}>
          {inOrder(name)}
        </button>
        <span class="muted">{isUndone ? `${kind ?? ''}, undone` : kind}</span>
        <span class="spacer" />
        {kind && notKept === undefined && (
          <Action
            type={isUndone ? 'redo' : 'undo'}
            id={id}
            path={path}
            label={isUndone ? 'Redo' : 'Undo'}
          />
        )}
      </div>
      {doubt && <p class="problem warning">In doubt. {doubt}</p>}
      {notKept && <p class="problem warning">It cannot be undone. {notKept}</p>}
    </li>
  );
}

function Action({
  label,
  ...request
}: {
  type: 'undo' | 'redo';
  id: string;
  path?: string;
  label: string;
}): JSX.Element {
  // The second click of a double click could land on the Redo that has taken this button's place.
  return (
    <button class="secondary" onClick={({ detail }) => detail < 2 && post(request)}>
      {label}
    </button>
  );
}
