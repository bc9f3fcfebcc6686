// Where our variables stand in a shell line, and how each is quoted there.
import { forEachChild, parse, type Command, type SyntaxNode } from 'unbash';
import { CodedError } from '../base/codes';
import { LIMITS } from '../base/limits';
import { isVariable, parseTemplate, type Variable } from './variables';

/** `ansi` is Bash's `$'…'`. */
export type Quoting = 'bare' | 'single' | 'ansi' | 'double' | 'heredoc';

/** Script text, and variables with the quoting that surrounds each. */
type ShellTemplate = (string | { variable: Variable; quoting: Quoting })[];

interface Place {
  quoting: Quoting;
  /** Says where this is, if a value cannot be literal here. */
  unsafe?: string;
}

/** Nodes that the shell evaluates, each with the words that say where that is. */
type UnsafeNodes = Map<SyntaxNode | undefined, string>;

const IN_CODE = 'in code given to another shell, to eval or to trap';
const IN_ARITHMETIC = 'in shell arithmetic';
/** Bash evaluates these as arithmetic, and so runs a `$(…)` that a value holds. */
const AS_NUMBER = 'where Bash reads a number or an index';
const NUMERIC_TEST = /^-(?:eq|ne|[lg][te]|v)$/;
const SHELL = String.raw`(?:ba|da|k|z|a)?sh(?: -\S+| pipefail)*`;
const SHELL_WITH_C = new RegExp(`(?:^|[/ ])${SHELL} -[a-z]*c[a-z]*$`);
const SHELL_WITHOUT_SCRIPT = new RegExp(`^(?:[^ ]*/)?${SHELL}$`);
/** Each variable is parsed as a numbered parameter, since `${event.a}` is not valid shell. */
const STAND_IN = /\$\{_hook_variable_(\d+)\}/g;
/** About as many nodes of the tree lie between one substitution and the next. */
const MAX_DEPTH = LIMITS.nesting * 8;
const MAY_EVALUATE =
  /\(\(|[\w$[]\[|<<|\$\{\w+:|\b(?:eval|let|trap)\b|(?<![\w.])(?:ba|da|k|z|a)?sh(?:["'\s\\]+-|\s*(?:$|[\n;&|)>]))/;
const OPENS_NESTING = /\(|\$\{(?![\w.]+\})/g;
const MAX_LENGTH_AT_LOAD = 10_000;
const MAX_OPENINGS_AT_LOAD = 32;

/**
 * Finds our variables in a POSIX shell script. Values never enter the script, only references to
 * shell parameters do, so a mistake here could split a value into words but never run it.
 * Throws where the shell itself would run a value as code.
 */
export function parseShellTemplate(script: string): ShellTemplate {
  const parts = parseTemplate(script, isVariable);
  const places = placesIn(
    parts
      .map((part, at) => (typeof part === 'string' ? part : `\${_hook_variable_${at}}`))
      .join(''),
  );
  return parts.map((part, at) => {
    if (typeof part === 'string') return part;
    const { variable } = part;
    const place = places.get(at);
    const isEscaped = place?.quoting !== 'single' && endsInEscape(parts[at - 1] as string);
    // One with no place is in a comment, or follows a `$`.
    if (!place || isEscaped) return `\${${variable}}`;
    if (place.unsafe !== undefined) throw notLiteral(variable, place.unsafe);
    return { variable, quoting: place.quoting };
  });
}

/**
 * Whether to parse a script when its file loads, as well as when it runs. Most have no place that could
 * evaluate a value. One that is huge, or may nest deeply, could keep the host waiting on the parser.
 */
export function isCheckedAtLoad(script: string): boolean {
  return (
    script.length <= MAX_LENGTH_AT_LOAD &&
    MAY_EVALUATE.test(script) &&
    (script.match(OPENS_NESTING)?.length ?? 0) <= MAX_OPENINGS_AT_LOAD
  );
}

/** Whether a shell runs the word at this index as code, as in `sh -c`. */
export function isShellCode(words: readonly string[], index: number): boolean {
  return SHELL_WITH_C.test(words.slice(Math.max(0, index - 6), index).join(' '));
}

export function notLiteral(variable: string, where: string): CodedError {
  return new CodedError(
    'VALUE_NOT_LITERAL',
    `\${${variable}} cannot be kept as literal text ${where}. Use the array form, such as ["program", "\${${variable}}"], or pass the value in "env".`,
  );
}

/** The place of each stand-in, by its number. */
function placesIn(script: string): Map<number, Place> {
  const places = new Map<number, Place>();
  const note = (text: string, place: Place): void => {
    for (const [, at] of text.matchAll(STAND_IN)) places.set(Number(at), place);
  };
  const visit = (node: SyntaxNode, outer: Place, depth: number): void => {
    if (depth > MAX_DEPTH)
      throw new CodedError('VALUE_NOT_LITERAL', 'This nests too deeply. Move it to a script file.');
    const place = placeWithin(node, outer);
    if (holdsStandIns(node)) note(node.text, place);
    const unsafe = unsafeChildrenOf(node);
    forEachChild(node, (child) => {
      visit(child, { ...place, unsafe: unsafe.get(child) ?? place.unsafe }, depth + 1);
    });
  };
  const tree = parse(script);
  // The parser may skip text after an error, and a variable there must not be left to the shell.
  const [error] = tree.errors ?? [];
  if (error) note(script, { quoting: 'bare', unsafe: `after a syntax error (${error.message})` });
  visit(tree, { quoting: 'bare' }, 0);
  return places;
}

/** Whether the node is a stand-in, or text in which the parser looks for none. */
function holdsStandIns(node: SyntaxNode): node is SyntaxNode & { text: string } {
  if (node.type === 'ParameterExpansion') return node.parameter.startsWith('_hook_variable_');
  if (node.type === 'HereDocBody') return node.parts === undefined;
  return ['SingleQuoted', 'AnsiCQuoted', 'HereDocDelimiter'].includes(node.type);
}

function placeWithin(node: SyntaxNode, { quoting, unsafe }: Place): Place {
  switch (node.type) {
    case 'Script':
      // As in `[[ $(wc -l < ${file}) -gt 9 ]]`, where the number is the program's.
      return { quoting: 'bare', unsafe: unsafe === AS_NUMBER ? undefined : unsafe };
    case 'Remove':
    case 'Replace':
      // A pattern needs quotes of its own, even within double quotes.
      return { quoting: 'bare', unsafe };
    case 'SingleQuoted':
      // In a here-document's `${name:-'…'}` they are plain characters.
      return { quoting: quoting === 'heredoc' ? quoting : 'single', unsafe };
    case 'AnsiCQuoted':
      return { quoting: 'ansi', unsafe };
    case 'DoubleQuoted':
    case 'LocaleString':
      return { quoting: 'double', unsafe };
    case 'HereDoc':
      return node.delimiter?.quoted
        ? { quoting: 'single', unsafe: 'in a quoted here-document' }
        : { quoting: 'heredoc', unsafe };
    case 'HereDocDelimiter':
      return { quoting, unsafe: 'in the word that ends a here-document' };
    default:
      return { quoting, unsafe };
  }
}

function unsafeChildrenOf(node: SyntaxNode): UnsafeNodes {
  switch (node.type) {
    case 'Command':
      return unsafeInCommand(node);
    case 'Pipeline':
      return all(IN_CODE, printedIntoShell(node.commands));
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand':
      return all(IN_ARITHMETIC, [node.expression]);
    case 'ArithmeticFor':
      return all(IN_ARITHMETIC, [node.initialize, node.test, node.update]);
    case 'ParameterExpansion':
    case 'Assignment':
      return all(AS_NUMBER, [node.index]);
    case 'Slice':
      return all(AS_NUMBER, [node.offset, node.length]);
    case 'TestUnary':
      return all(AS_NUMBER, NUMERIC_TEST.test(node.operator) ? [node.operand] : []);
    case 'TestBinary':
      return all(AS_NUMBER, NUMERIC_TEST.test(node.operator) ? [node.left, node.right] : []);
    default:
      return new Map();
  }
}

/** `echo ${file} | sh` runs the value. `cat ${file} | sh` runs the file, as its author means it to. */
function printedIntoShell(commands: readonly SyntaxNode[]): SyntaxNode[] {
  const lines = commands.map((node) => (node.type === 'Command' ? wordsOf(node).join(' ') : ''));
  const shell = lines.findLastIndex((line) => SHELL_WITHOUT_SCRIPT.test(line));
  return commands.filter((_node, at) => at < shell && /^(?:echo|printf) /.test(lines[at] ?? ''));
}

function wordsOf({ name, args }: Command): string[] {
  return [name?.value ?? '', ...args.map((it) => (it.type === 'Word' ? it.value : it.text))];
}

function unsafeInCommand(command: Command): UnsafeNodes {
  const { args, redirects } = command;
  const words = wordsOf(command);
  const builtIn = words.find((word) => word !== 'command' && word !== 'builtin');
  if (builtIn === 'let') return all(AS_NUMBER, args);
  if (builtIn === 'eval' || builtIn === 'trap') return all(IN_CODE, args);
  const input = redirects.filter(({ type }) => type === 'HereDoc' || type === 'HereString');
  const code = args.filter((_argument, at) => isShellCode(words, at + 1));
  return all(IN_CODE, SHELL_WITHOUT_SCRIPT.test(words.join(' ')) ? [...input, ...code] : code);
}

function all(where: string, nodes: readonly (SyntaxNode | undefined)[]): UnsafeNodes {
  return new Map(nodes.map((node) => [node, where]));
}

function endsInEscape(text: string): boolean {
  return /(?<!\\)(?:\\\\)*\\$/.test(text);
}
