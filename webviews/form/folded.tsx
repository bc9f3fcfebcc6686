import type { ComponentChildren, JSX } from 'preact';
import type { JsonPath } from '../../src/model/hooks/diagnostic';
import { model } from './model';

interface FoldedProps {
  path: JsonPath;
  title: string;
  keys: string[];
  children: ComponentChildren;
}

/** Fields that most hooks do without. It names those in use, and opens to show a problem or a draft. */
export function Folded({ path, title, keys, children }: FoldedProps): JSX.Element {
  const used = keys.filter((key) => model.has([...path, key]));
  const mustOpen = keys.some((key) => model.needsAttention([...path, key]));
  return (
    <details
      ref={(element) => {
        if (element && mustOpen) element.open = true;
      }}
    >
      <summary>
        {title}
        {used.length > 0 && (
          <span class="muted"> · {keys.length > 1 ? used.join(', ') : 'set'}</span>
        )}
      </summary>
      {children}
    </details>
  );
}
