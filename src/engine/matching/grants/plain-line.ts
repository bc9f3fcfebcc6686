// The shapes of shell line that a grant can cover: commands with literal words, in lists and pipes.
import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** Anything else can set a variable, define a function or compute a word. */
const PLAIN_NODES = new Set<string>([
  ...['Script', 'CompoundList', 'Statement', 'AndOr', 'Pipeline', 'Subshell', 'BraceGroup'],
  ...['If', 'Elif', 'Time', 'Negation', 'Command', 'Redirected', 'Redirect', 'HereString'],
  ...['HereDoc', 'HereDocBody', 'HereDocDelimiter', 'FileDescriptor'],
  ...['Word', 'Literal', 'SingleQuoted', 'DoubleQuoted', 'Glob', 'BraceExpansion'],
]);
const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"/g;
const NO_FILE = /^\/dev\/(?:null|stdout|stderr)$/;

export interface PlainLine {
  /** The words whose wildcards the shell expands. */
  globs: Set<string>;
  /** The files that it redirects from. */
  inputs: string[];
  redirectsIntoFile: boolean;
}

/** Undefined if the line has any other shape. */
export function readPlainLine(line: string): PlainLine | undefined {
  const found: PlainLine = { globs: new Set(), inputs: [], redirectsIntoFile: false };
  const nodes: SyntaxNode[] = [parse(line)];
  for (const node of nodes) {
    if (!PLAIN_NODES.has(node.type)) return undefined;
    if (node.type === 'Word') {
      const bare = node.text.replace(QUOTED, '_');
      // zsh runs code in a glob's parentheses, and makes a program's path of `=name`.
      if (/[(`]|^=.|^~\+/.test(bare)) return undefined;
      const isGlob = /[*?[]/.test(bare);
      // Braces would make other globs of it, which are not noted.
      if (isGlob && bare.includes('{')) return undefined;
      if (isGlob) found.globs.add(node.value);
    } else if (node.type === 'Redirect') {
      const target = node.target?.value ?? '';
      const isCopy = node.operator.endsWith('&') && /^\d*-?$/.test(target);
      if (!isCopy && /(?:^|\/)\.\.(?:\/|$)/.test(target)) return undefined;
      if (node.operator.startsWith('<') && !isCopy && !NO_FILE.test(target))
        found.inputs.push(target);
      found.redirectsIntoFile ||= node.operator.includes('>') && !isCopy && !NO_FILE.test(target);
    }
    forEachChild(node, (child) => void nodes.push(child));
  }
  return found;
}
