import MarkdownIt, { type StateBlock, type StateInline } from 'markdown-it';
import { withLinks } from '../src/editor/views/mentions';

/** Longer text is shown as it is, since rendering it could freeze the page. */
export const MAX_MARKDOWN_LENGTH = 200_000;

/** As `read-answer.ts` lists one. A line that starts as an item, a quote or a heading is the model's own Markdown. */
const FINDING = /^(?!\s|[-*+>|] |#+ |\d+[.)] |[`*]).{1,300}?:\d+: (?:error|warning|information): /;

/** A model's answer as HTML with no raw markup, no image, and no link but to the web and to lines of `files`. */
export function renderMarkdown(text: string, files: ReadonlySet<string>): string {
  // Findings come one to a line, and must not run together.
  const markdown = new MarkdownIt({ html: false, linkify: false, breaks: true }).disable('image');
  markdown.validateLink = (url) => /^https?:\/\//i.test(url);
  markdown.block.ruler.before('table', 'finding', takeFinding);
  markdown.inline.ruler.before('escape', 'fileName', keepingNames(files));
  const { escapeHtml } = markdown.utils;
  const linked = (content: string): string =>
    withLinks(content, files)
      .map(({ text: piece, link }) =>
        link
          ? `<a href="#" data-link="${escapeHtml(JSON.stringify(link))}">${escapeHtml(piece)}</a>`
          : escapeHtml(piece),
      )
      .join('');
  const wrappers = {
    text: ['', ''],
    code_inline: ['<code>', '</code>'],
    finding: ['<p class="finding">', '</p>\n'],
    code_block: ['<pre><code>', '</code></pre>\n'],
    fence: ['<pre><code>', '</code></pre>\n'],
  };
  for (const [type, [open, close]] of Object.entries(wrappers))
    markdown.renderer.rules[type] = (tokens, at) =>
      `${open}${linked(tokens[at]?.content ?? '')}${close}`;
  return markdown.render(text);
}

/** A rule that takes a finding, with the indented lines below it, as plain text. */
function takeFinding(state: StateBlock, first: number, end: number): boolean {
  const lineAt = (line: number): string => state.getLines(line, line + 1, state.blkIndent, false);
  if (!FINDING.test(lineAt(first))) return false;
  let next = first + 1;
  while (next < end && lineAt(next).startsWith('    ')) next++;
  state.push('finding', 'p', 0).content = state.getLines(first, next, state.blkIndent, false);
  state.line = next;
  return true;
}

/** A rule that takes a linked name as plain text, or `__init__.py` would be read as emphasis. */
function keepingNames(
  files: ReadonlySet<string>,
): (state: StateInline, isSilent: boolean) => boolean {
  /** For each place within a link, where that link ends. */
  const endsByState = new Map<StateInline, Map<number, number>>();
  return (state, isSilent) => {
    const ends = endsByState.get(state) ?? linkEndsIn(state.src, files);
    endsByState.set(state, ends);
    const end = ends.get(state.pos);
    if (end === undefined || end > state.posMax) return false;
    if (!isSilent) state.pending += state.src.slice(state.pos, end);
    state.pos = end;
    return true;
  };
}

function linkEndsIn(source: string, files: ReadonlySet<string>): Map<number, number> {
  const ends = new Map<number, number>();
  let start = 0;
  for (const { text, link } of withLinks(source, files)) {
    const end = start + text.length;
    if (link) for (let at = start; at < end; at++) ends.set(at, end);
    start = end;
  }
  return ends;
}
