// A word of the line becomes the arguments that a program would get. Wildcards stay as they are.
import { homedir, tmpdir } from 'node:os';
import { expand } from 'brace-expansion';
import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word, WordPart } from 'unbash';
import { COMPUTED } from './computed';
import type { Scope } from './scope';

const MAX_ALTERNATIVES = 64;

export interface Expander {
  scope: Scope;
  /** Reads a substitution, and gives what it would print. */
  outputOf(script: ParsedScript | undefined): string;
  /** Gives the name of a file that holds this text. */
  fileWith(text: string): string;
  /** Reads the substitutions inside something whose value we do not work out. */
  search(node: SyntaxNode): void;
  spend(amount: number): void;
}

/** Text that is split at spaces if it is `loose`, or the gap between two fields. */
type Piece = { text: string; isLoose?: boolean } | { alternatives: string[] } | 'gap';

export function fieldsOf(word: Word, expander: Expander): string[] {
  if (!word.parts) return [word.value];
  const fields: string[] = [];
  let open: string[] | undefined;
  const close = (): void => {
    for (const field of open ?? []) fields.push(field);
    open = undefined;
  };
  const append = (endings: string[]): void => {
    const starts = open ?? [''];
    const chosen = starts.length * endings.length > MAX_ALTERNATIVES ? [COMPUTED] : endings;
    expander.spend(starts.length * chosen.length);
    open = starts.flatMap((start) => chosen.map((ending) => start + ending));
  };
  for (const piece of piecesOf(word.parts, expander, false)) {
    if (piece === 'gap') close();
    else if ('alternatives' in piece) append(piece.alternatives);
    else if (!piece.isLoose) append([piece.text]);
    else
      for (const [index, text] of piece.text.split(/[ \t\n]+/).entries()) {
        if (index > 0) close();
        if (text !== '') append([text]);
      }
  }
  close();
  return fields;
}

/** For a command's first word: `$SHELL`, or `${PYTHON:-python3}`, which stands for a program of that kind. */
export function programIn({ text }: { text: string }, { scope }: Expander): string[] | undefined {
  const [, , name = '', usual] =
    /^("?)\$\{?(\w+)(?::?-([\w./-]+))?\}?\1$/.exec(text.slice(0, 200)) ?? [];
  if (!/^[A-Z]/.test(name) || scope.variables.has(name)) return undefined;
  return name === 'SHELL' ? ['sh'] : usual === undefined ? undefined : [usual];
}

/** Without splitting, as for an assignment or a here-document. */
export function textOf(
  { parts, value }: { parts?: readonly WordPart[] | undefined; value: string },
  expander: Expander,
): string {
  if (!parts) return value;
  return piecesOf(parts, expander, true)
    .map((piece) => (piece === 'gap' ? ' ' : 'text' in piece ? piece.text : COMPUTED))
    .join('');
}

function piecesOf(parts: readonly WordPart[], expander: Expander, isQuoted: boolean): Piece[] {
  const expanded = (text: string): Piece => {
    expander.spend(text.length);
    return { text, isLoose: !isQuoted };
  };
  const parameter = (name: string): Piece[] => {
    const all = /^[@*]$/.test(name) ? expander.scope.positional?.slice(1) : undefined;
    if (!all) return [expanded(valueOf(name, expander.scope))];
    return all.flatMap((text, index): Piece[] =>
      index > 0 ? ['gap', expanded(text)] : [expanded(text)],
    );
  };
  return parts.flatMap((part): Piece | Piece[] => {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
      case 'Glob':
        if (part.type === 'Glob' && part.parts) expander.search(part);
        return { text: part.value };
      case 'DoubleQuoted':
      case 'LocaleString':
        return part.parts.length === 0 ? { text: '' } : piecesOf(part.parts, expander, true);
      case 'SimpleExpansion':
        return parameter(part.text.slice(1));
      case 'ParameterExpansion':
        expander.search(part);
        return isPlain(part, expander.scope) ? parameter(part.parameter) : expanded(COMPUTED);
      case 'CommandExpansion':
        return expanded(withoutLastLineEnds(expander.outputOf(part.script)));
      case 'ProcessSubstitution':
        return { text: expander.fileWith(expander.outputOf(part.script)) };
      case 'BraceExpansion': {
        if (isQuoted) return { text: textOf({ parts: part.parts, value: part.text }, expander) };
        const text = textOf({ parts: part.parts, value: part.text }, expander);
        const braced = text.startsWith('{') ? text : `{${text}}`;
        return { alternatives: expand(braced, { max: MAX_ALTERNATIVES + 1 }) };
      }
      default:
        expander.search(part);
        return { text: COMPUTED };
    }
  });
}

/** `${name}`, or `${name:-other}` and the like where the name is known to have a value. */
function isPlain(
  { prefix, index, operation, parameter }: ParameterExpansionPart,
  scope: Scope,
): boolean {
  if (prefix !== undefined || index !== undefined) return false;
  if (!operation) return true;
  return (
    operation.type === 'Default' &&
    !operation.operator.includes('+') &&
    valueOf(parameter, scope) !== ''
  );
}

function valueOf(name: string, { variables, positional, folders }: Scope): string {
  if (/^\d+$/.test(name)) return positional ? (positional[Number(name)] ?? '') : COMPUTED;
  const value = variables.get(name);
  if (value !== undefined) return value;
  if (name === 'HOME') return homedir();
  if (name === 'TMPDIR') return tmpdir();
  return name === 'PWD' && folders.length === 1 ? (folders[0] ?? COMPUTED) : COMPUTED;
}

function withoutLastLineEnds(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}
