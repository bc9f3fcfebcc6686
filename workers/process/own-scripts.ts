// A worktree holds only what git tracks, so a hook's own script may exist in the main checkout alone.
import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { forEachChild, parse, type SyntaxNode, type Word } from 'unbash';
import { isInside } from '../../src/base/paths';
import { singleQuoted } from '../../src/base/single-quoted';
import type { Command } from '../../src/model/hooks/actions';
import { scriptsAmong } from '../../src/model/hooks/script-words';
import { approvedPathOf } from '../approved-code';
import { bringScript } from '../checkout-scripts';
import type { ProcessOptions } from './process-options';

const LEADING_VARIABLE = /^\$(?:\{(\w+)\}|(\w+))/;

/**
 * Points a command at the main checkout's copy of each script that it runs and the worktree lacks.
 * A script that is not as the person approved it gives way to the approved one.
 * Every other path is left alone, so what the command reads or tests is the worktree's.
 */
export function withOwnScripts(command: Command, options: ProcessOptions): Command {
  if (options.worktree === undefined && !options.code) return command;
  if (typeof command !== 'string') {
    const moved = relocate(command, scriptsAmong(command), options);
    return command.map((word, index) => {
      const isLine = command[index - 1] === '-c' && basename(command[0] ?? '').endsWith('sh');
      return moved[index] ?? (isLine ? inShellLine(word, options) : word);
    });
  }
  return inShellLine(command, options);
}

/** As `withOwnScripts`. If the `cwd` that holds such a script is missing too, the main checkout's serves. */
export function placeCommand(command: Command, options: ProcessOptions): [Command, ProcessOptions] {
  const { base, worktree = base, cwd } = options;
  const placed = withOwnScripts(command, options);
  if (String(placed) === String(command) || existsSync(cwd)) return [placed, options];
  const home = options.code?.root ?? base;
  return [placed, { ...options, cwd: join(home, relative(worktree, cwd)) }];
}

function inShellLine(line: string, options: ProcessOptions): string {
  const tree = parse(line);
  const words: Word[] = [];
  const run = new Set<SyntaxNode | undefined>();
  const collect = (node: SyntaxNode): void => {
    if (node.type === 'Word') words.push(node);
    if (node.type === 'Command' && node.name) {
      const own = [node.name, ...node.args.filter((it) => it.type === 'Word')];
      for (const index of scriptsAmong(own.map(({ value }) => value))) run.add(own[index]);
    }
    forEachChild(node, collect);
  };
  collect(tree);
  const indexes = words.flatMap((word, index) => (run.has(word) ? index : []));
  const moved = relocate(
    words.map(({ value }) => value),
    indexes,
    options,
  );
  return withPaths(line, tree, new Map(words.map((word, index) => [word, moved[index]])));
}

/** The source of a tree, with each of these words replaced by its path. */
function withPaths(
  source: string,
  tree: SyntaxNode,
  paths: Map<SyntaxNode, string | undefined>,
): string {
  const edits: [SyntaxNode, string][] = [];
  const visit = (node: SyntaxNode): void => {
    const path = paths.get(node);
    if (path !== undefined) edits.push([node, singleQuoted(path)]);
    else if (node.type === 'CommandExpansion' && node.script?.source !== undefined) {
      // Backquotes with escapes in them have a source of their own, which positions refer to.
      const inner = withPaths(node.script.source, node.script, paths);
      if (inner !== node.script.source) edits.push([node, `$( ${inner}\n)`]);
    } else forEachChild(node, visit);
  };
  visit(tree);
  return edits
    .sort(([a], [b]) => b.pos - a.pos)
    .reduce((text, [{ pos, end }, edit]) => text.slice(0, pos) + edit + text.slice(end), source);
}

/** For each word, the main checkout's path that should take its place, if any should. `run` are the scripts' indexes. */
function relocate(words: string[], run: number[], options: ProcessOptions): (string | undefined)[] {
  const { base, worktree = base, env } = options;
  const expand = (word: string): string =>
    word.replace(LEADING_VARIABLE, (all, braced?: string, bare?: string) =>
      braced === 'workspaceFolder' ? worktree : (env[braced ?? bare ?? ''] ?? all),
    );
  let { cwd } = options;
  const paths = words.map((word, index) => {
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
  return paths.map((path) => {
    // Such as a base's script, which is named by its whole path.
    if (!isInside(worktree, path))
      return named.includes(path) ? approvedPathOf(path, { base, code: options.code }) : undefined;
    const approved = named.includes(path) ? approvedPathOf(inMain(path), options) : undefined;
    return approved ?? (scripts.includes(path) ? inMain(path) : undefined);
  });
}
