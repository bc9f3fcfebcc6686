// Makes each `file:line` a link to that line.
import type { JSX } from 'preact';
import { withLinks, type FileLink } from '../../src/editor/views/mentions';
import { post } from '../page';

export function Linked({ text, files }: { text: string; files: Set<string> }): JSX.Element {
  return (
    <>
      {withLinks(text, files).map(({ text: piece, link }) =>
        link ? (
          <a href="#" data-link={JSON.stringify(link)}>
            {piece}
          </a>
        ) : (
          piece
        ),
      )}
    </>
  );
}

/** For a click anywhere on the page, since the links in Markdown can have no handler of their own. */
export function followLink(event: MouseEvent): void {
  const link = (event.target as Element).closest<HTMLElement>('[data-link]')?.dataset.link;
  if (link === undefined) return;
  event.preventDefault();
  // The editor would take it for a link to the top of the page.
  event.stopPropagation();
  post({ type: 'openLine', link: JSON.parse(link) as FileLink });
}
