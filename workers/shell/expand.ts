// A word becomes arguments: variables and substitutions, then splitting, then wildcards.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from 'unbash';
import { entriesOf } from '../../src/base/file-stats';
import { compileName } from '../../src/base/glob';
import { posixPath } from '../../src/base/paths';
import { evaluate } from './arithmetic';
import { complain, Jump, Unsupported, type Shell } from './state';

/** Only `bare` text may be a wildcard, and only `loose` text is also split. A `gap` parts two of `"$@"`. */
interface Piece {
  text: string;
  kind: 'quoted' | 'bare' | 'loose' | 'gap';
}

type Written = Pick<Word, 'parts' | 'value'> & { text?: string };

export class Expander {
  constructor(
    private readonly shell: Shell,
    private readonly outputOf: (script: ParsedScript) => string,
  ) {}

  fields(word: Written): string[] {
    const separators = this.shell.variables.get('IFS') ?? ' \t\n';
    const fields: Piece[][] = [[]];
    for (const piece of this.pieces(word)) {
      const { text, kind } = piece;
      if (kind === 'gap') fields.push([]);
      else if (kind !== 'loose') fields.at(-1)?.push(piece);
      else
        for (const char of text)
          if (separators.includes(char)) fields.push([]);
          else fields.at(-1)?.push({ text: char, kind });
    }
    return fields.filter((field) => field.length > 0).flatMap((field) => this.paths(field));
  }

  text(word: Written): string {
    return joined(this.pieces(word));
  }

  /** As the pattern of a `case`, or of `${name%pattern}`. */
  matcher(word: Written): (text: string) => boolean {
    const matches = compileName(patternOf(this.pieces(word)));
    return (text) => matches(text) || matches(posixPath(text));
  }

  private pieces({ parts, value, text }: Written): Piece[] {
    const all: Piece[] = parts?.flatMap((part) => this.part(part, false)) ?? [
      { text: value, kind: 'quoted' },
    ];
    const [first] = all;
    if (first && /^~(?:\/|$)/.test(text ?? ''))
      first.text = this.variable('HOME') + first.text.slice(1);
    return all;
  }

  private part(part: WordPart, isQuoted: boolean): Piece[] {
    const expanded = (text: string): Piece[] => [{ text, kind: isQuoted ? 'quoted' : 'loose' }];
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [{ text: part.value, kind: 'quoted' }];
      case 'Glob': {
        const bare = (text: string): Piece => ({ text, kind: 'bare' });
        const inner = part.parts?.flatMap((one) =>
          one.type === 'Literal' ? bare(one.value) : this.part(one, false),
        );
        return inner ? [bare('['), ...inner, bare(']')] : [bare(part.value)];
      }
      case 'BraceExpansion':
        return (
          part.parts?.flatMap((one) => this.part(one, isQuoted)) ?? [
            { text: part.text, kind: 'quoted' },
          ]
        );
      case 'DoubleQuoted':
        return part.parts.length > 0
          ? part.parts.flatMap((one) => this.part(one, true))
          : [{ text: '', kind: 'quoted' }];
      case 'SimpleExpansion':
        return this.named(part.text.slice(1), expanded);
      case 'ParameterExpansion':
        return this.parameter(part, expanded, isQuoted);
      case 'CommandExpansion':
        if (part.script) return expanded(this.outputOf(part.script).replace(/(?:\r?\n)+$/, ''));
        break;
      case 'ArithmeticExpansion':
        return expanded(String(evaluate(part.expression, this)));
      default:
    }
    throw new Unsupported(part.text);
  }

  private named(name: string, expanded: (text: string) => Piece[]): Piece[] {
    if (name !== '@') return expanded(this.variable(name));
    const gap: Piece = { text: ' ', kind: 'gap' };
    return this.shell.positional
      .slice(1)
      .flatMap((text) => [gap, ...expanded(text)])
      .slice(1);
  }

  private parameter(
    part: ParameterExpansionPart,
    expanded: (text: string) => Piece[],
    isQuoted: boolean,
  ): Piece[] {
    const { parameter: name, prefix, index, operation } = part;
    if (prefix === '!' || index) throw new Unsupported(part.text);
    if (prefix === '#') return expanded(String(this.variable(name).length));
    if (!operation) return this.named(name, expanded);
    if (operation.type === 'Remove')
      return expanded(
        without(this.variable(name), operation.operator, this.matcher(operation.operand)),
      );
    if (operation.type !== 'Default') throw new Unsupported(part.text);
    const { operator, operand } = operation;
    const value = this.lookUp(name);
    const isSet = value !== undefined && (value !== '' || !operator.startsWith(':'));
    const other = (): Piece[] =>
      operand.parts && !isQuoted ? this.pieces(operand) : expanded(this.text(operand));
    if (operator.endsWith('+')) return isSet ? other() : expanded('');
    if (isSet) return expanded(value);
    if (operator.endsWith('?')) throw this.unset(name, this.text(operand));
    if (operator.endsWith('-')) return other();
    this.shell.variables.set(name, this.text(operand));
    return expanded(this.variable(name));
  }

  variable(name: string): string {
    const value = this.lookUp(name);
    if (value === undefined && this.shell.options.has('u')) throw this.unset(name, '');
    return value ?? '';
  }

  private lookUp(name: string): string | undefined {
    const { positional, status, variables, cwd } = this.shell;
    if (/^\d+$/.test(name)) return positional[Number(name)];
    if (name === '*' || name === '@') return positional.slice(1).join(' ');
    const special = new Map([
      ['?', String(status)],
      ['#', String(positional.length - 1)],
      ['$', String(process.pid)],
      ['PWD', cwd],
    ]);
    return special.get(name) ?? variables.get(name);
  }

  private unset(name: string, message: string): Jump {
    return new Jump('exit', complain(this.shell, `${name}: ${message || 'parameter not set'}`, 2));
  }

  private paths(field: Piece[]): string[] {
    const isWild = field.some(({ text, kind }) => kind !== 'quoted' && /[*?[]/.test(text));
    if (!isWild || this.shell.options.has('f')) return [joined(field)];
    const at = (path: string): string => resolve(this.shell.cwd, path);
    let paths = [''];
    for (const [index, segment] of patternOf(field).split('/').entries()) {
      const folders = paths.map((path) => (index === 0 ? path : `${path}/`));
      const matches = compileName(segment);
      const isShown = (name: string): boolean => !name.startsWith('.') || segment.startsWith('.');
      paths = /^(?:[^*?[\\]|\\.)*$/.test(segment)
        ? folders.map((folder) => folder + segment.replace(/\\(.)/g, '$1'))
        : folders.flatMap((folder) =>
            entriesOf(at(folder)).flatMap(({ name }) =>
              isShown(name) && matches(name) ? folder + name : [],
            ),
          );
    }
    const found = paths.filter((path) => existsSync(at(path) + (path.endsWith('/') ? '/' : '')));
    return found.length > 0 ? found.sort() : [joined(field)];
  }
}

function joined(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join('');
}

/** A backslash in a variable is Windows' separator, and no escape. */
function patternOf(pieces: Piece[]): string {
  const specialIn = (kind: Piece['kind']): RegExp => (kind === 'quoted' ? /[*?[\\]/g : /\\/g);
  return pieces.map(({ text, kind }) => text.replace(specialIn(kind), '\\$&')).join('');
}

function without(text: string, operator: string, matches: (text: string) => boolean): string {
  const isSuffix = operator.startsWith('%');
  const cuts = Array.from({ length: text.length + 1 }, (_unset, at) => at);
  if (isSuffix === (operator.length === 1)) cuts.reverse();
  const cut = cuts.find((at) => matches(isSuffix ? text.slice(at) : text.slice(0, at)));
  return cut === undefined ? text : isSuffix ? text.slice(0, cut) : text.slice(cut);
}
