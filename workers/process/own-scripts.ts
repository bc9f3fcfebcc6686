// A worktree holds only what git tracks, so a hook's own script may exist in the main checkout alone.
import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { forEachChild, parse, type SyntaxNode, type Word } from 'unbash';
import { isInside } from '../../src/base/paths';
import { singleQuoted } from '../../src/base/single-quoted';
import type { Command, ShellName } from '../../src/model/hooks/actions';
import { codeAmong } from '../../src/model/hooks/script-words';
import { approvedPathOf } from '../approved-code';
import { bringScript } from '../checkout-scripts';
import type { ProcessOptions } from './process-options';

const LEADING_VARIABLE = /^\$(?:\{(\w+)\}|(\w+))/;
/** PowerShell's, which is no syntax to the parser. */
const CALL_OPERATOR = /(?<![&>])&(?= {0,9}['".$\w])/g;

/** By their indexes, the words that are lines for another shell, and whether that is PowerShell. */
type InnerLines = Map<number | undefined, boolean | undefined>;

/**
 * Points a command at the main checkout's copy of each script that it runs and the worktree lacks.
 * A script that is not as the person approved it gives way to the approved one.
 * Every other path is left alone, so what the command reads or tests is the worktree's.
 */
export function withOwnScripts(
  command: Command,
  options: ProcessOptions,
  shell?: ShellName,
): Command {
  if (options.worktree === undefined && !options.code) return command;
  if (typeof command === 'string')
    return inShellLine(command, options, shell === 'pwsh' || shell === 'powershell');
  const { scripts, line, isPowerShell } = codeAmong(command);
  const moved = relocate(command, scripts, new Map([[line, isPowerShell]]), options);
  return command.map((word, index) => moved[index] ?? word);
}

/** As `withOwnScripts`. If the `cwd` that holds such a script is missing too, the main checkout's serves. */
export function placeCommand(
  command: Command,
  { processOptions: options, shell }: { processOptions: ProcessOptions; shell?: ShellName },
): [Command, ProcessOptions] {
  const { base, worktree = base, cwd } = options;
  const placed = withOwnScripts(command, options, shell);
  if (String(placed) === String(command) || existsSync(cwd)) return [placed, options];
  const home = options.code?.root ?? base;
  return [placed, { ...options, cwd: join(home, relative(worktree, cwd)) }];
}

function inShellLine(line: string, options: ProcessOptions, isPowerShell = false): string {
  const tree = parse(isPowerShell ? line.replace(CALL_OPERATOR, ' ') : line);
  const words: Word[] = [];
  const commands: Word[][] = [];
  const collect = (node: SyntaxNode): void => {
    if (node.type === 'Word') words.push(node);
    if (node.type === 'Command' && node.name)
      commands.push([node.name, ...node.args.filter((it) => it.type === 'Word')]);
    forEachChild(node, collect);
  };
  collect(tree);
  const run: number[] = [];
  const lines: InnerLines = new Map();
  for (const own of commands) {
    const code = codeAmong(own.map(({ value }) => value));
    const placeOf = (index: number): number => words.findIndex((word) => word === own[index]);
    run.push(...code.scripts.map(placeOf));
    if (code.line !== undefined) lines.set(placeOf(code.line), code.isPowerShell);
  }
  const values = words.map(({ value }) => value);
  const moved = relocate(values, run, lines, options);
  const spell = (word: Word, text: string): string => {
    if (!isPowerShell) return singleQuoted(text);
    // To PowerShell, a quoted path at the start of a command is only a string.
    const call =
      commands.some(([name]) => name === word) && !/(?<!&)&\s*$/.test(line.slice(0, word.pos));
    return `${call ? '& ' : ''}'${text.replaceAll("'", "''")}'`;
  };
  const spelt = words.map((word, at) => [word, moved[at] && spell(word, moved[at])] as const);
  return withWords(line, tree, new Map(spelt));
}

/** The source of a tree, with each of these words replaced. */
function withWords(
  source: string,
  tree: SyntaxNode,
  words: Map<SyntaxNode, string | undefined>,
): string {
  const edits: [SyntaxNode, string][] = [];
  const visit = (node: SyntaxNode): void => {
    const word = words.get(node);
    if (word !== undefined) edits.push([node, word]);
    else if (node.type === 'CommandExpansion' && node.script?.source !== undefined) {
      // Backquotes with escapes in them have a source of their own, which positions refer to.
      const inner = withWords(node.script.source, node.script, words);
      if (inner !== node.script.source) edits.push([node, `$( ${inner}\n)`]);
    } else forEachChild(node, visit);
  };
  visit(tree);
  return edits
    .sort(([a], [b]) => b.pos - a.pos)
    .reduce((text, [{ pos, end }, edit]) => text.slice(0, pos) + edit + text.slice(end), source);
}

/** For each word, the path or the line that should take its place, if any should. `run` are the scripts' indexes. */
function relocate(
  words: string[],
  run: number[],
  lines: InnerLines,
  options: ProcessOptions,
): (string | undefined)[] {
  const { base, worktree = base, env } = options;
  const expand = (word: string): string =>
    word.replace(LEADING_VARIABLE, (all, braced?: string, bare?: string) =>
      braced === 'workspaceFolder' ? worktree : (env[braced ?? bare ?? ''] ?? all),
    );
  let { cwd } = options;
  const placedLines = new Map<number, string>();
  const paths = words.map((word, index) => {
    if (lines.has(index))
      placedLines.set(index, inShellLine(word, { ...options, cwd }, lines.get(index)));
    const path = resolve(cwd, expand(word));
    if (words[index - 1] === 'cd') cwd = path;
    return path;
  });
  const inMain = (path: string): string => join(base, relative(worktree, path));
  const named = run.flatMap((index) => paths[index] ?? []);
  if (options.checkout) for (const script of named) bringScript(options.checkout, script);
  const scripts = named.filter(
    (path) => isInside(worktree, path) && !existsSync(path) && existsSync(inMain(path)),
  );
  // Its other mentions move too, or `[ -x guard ] && ./guard` would pass without the guard.
  return paths.map((path, index) => {
    const line = placedLines.get(index);
    if (line !== undefined) return line === words[index] ? undefined : line;
    // Such as a base's script, which is named by its whole path.
    if (!isInside(worktree, path))
      return named.includes(path) ? approvedPathOf(path, { base, code: options.code }) : undefined;
    const approved = named.includes(path) ? approvedPathOf(inMain(path), options) : undefined;
    return approved ?? (scripts.includes(path) ? inMain(path) : undefined);
  });
}
