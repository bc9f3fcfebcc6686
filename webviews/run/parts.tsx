import type { ComponentChildren, JSX } from 'preact';

export function Fact({
  name,
  children,
}: {
  name: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** An agent chose the text, so it may not reorder what is shown. */
export function inOrder(text: string): string {
  return text.replace(/\p{Bidi_Control}/gu, '\uFFFD');
}
