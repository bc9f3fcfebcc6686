// Deleting, emptying and overwriting files.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { statOf, statOfTarget } from '../../base/file-stats';
import { isInside, posixPath, realPath, relativePosix, spelledAsIn } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { COMPUTED, isComputed, pathAt } from '../../shell/computed';
import { DiskPaths, hasWildcard } from '../../shell/disk-paths';
import type { PathUse } from '../../shell/reading';
import type { LineEffects } from '../line-effects';
import type { Objection } from '../objection';
import { isTemplate } from '../secret-paths';
import { isDataFile, isRebuiltFile, isRebuiltName, isTemporary } from './file-kinds';
import { stashDepth } from './git-work';
import { overwrittenSecrets } from './overwritten-secrets';
import { worstOf, type Removals, type Verdict } from './removals';
import { nameOnDisk } from './repositories';

const DEVICE =
  /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|mem$)|^\/proc\/sysrq-trigger$/;
const SETTINGS = /^\/(?:(?:private\/)?etc|boot)\/[^/]+$/;
const SYSTEM =
  /^\/(?:etc|usr|bin|sbin|lib|lib64|boot|var|home|opt|Users|System|Library|Applications|private)\/?$/;
const UNUSUAL_PATTERN = /[!@+?*]\(|^\^|\{[^{}]*,/;
const VERBS = { remove: 'delete', empty: 'empty', replace: 'overwrite', move: 'move' };
const MAX_COMPARED_BYTES = 1024 * 1024;
/** How many moves in a row a file is followed through. */
const MAX_MOVES = 3;

export async function* lostFiles(
  line: LineEffects,
  root: string,
  removals: Removals,
): AsyncIterable<Objection> {
  const files = new ProjectFiles(root, line, removals);
  for (const use of line.reading.writes) {
    const { how, command } = use;
    if (how === 'edit' || command?.program === 'rmdir') continue;
    const path = isComputed(use.path) ? use.path : spelledAsIn(root, use.path);
    if (use.content !== undefined) {
      yield* overwrittenSecrets(path, use.content);
      continue;
    }
    const verdict = await files.judge(use);
    if (verdict === 'safe') continue;
    const verb = how in VERBS ? VERBS[how as keyof typeof VERBS] : 'change who may use';
    const isDoubtful = verdict === 'doubtful';
    yield {
      ...{ command, path, isDoubtful },
      harm: `${isDoubtful ? 'may lose work, as it would' : 'would'} ${verb}`,
      instead: isComputed(path)
        ? 'Write the path out, so that it can be checked.'
        : 'It may have no other copy. Use "git rm" for what is committed, move it to the temporary folder, or ask the user.',
    };
  }
}

class ProjectFiles {
  constructor(
    private readonly root: string,
    private readonly line: LineEffects,
    private readonly removals: Removals,
  ) {}

  async judge(use: PathUse): Promise<Verdict> {
    const { path, how, isDeep, command } = use;
    if (DEVICE.test(path)) return how === 'permissions' ? 'safe' : 'lost';
    if (how === 'permissions') return isDeep && this.isVital(path, false) ? 'lost' : 'safe';
    if (how === 'move') return this.isVital(path, true) ? 'lost' : 'safe';
    if (isComputed(path)) return how === 'remove' ? this.judgeComputed(use) : 'safe';
    const empties = how === 'empty' && (command?.program === 'truncate' || statOf(path)?.size);
    return how === 'remove' || empties ? this.judgeRemoval(use) : this.judgeOverwrite(use);
  }

  /** The machine's own folders, the home folder, and those that hold the project. */
  private isVital(given: string, withProject: boolean): boolean {
    if (isComputed(given)) return false;
    const { root } = this.removals;
    const written = nameOnDisk(given);
    const [path = '', spelled = ''] = [written, given].map((one) =>
      one.replace(/(?<=[\\/])\*$/, ''),
    );
    if (isInside(root, path))
      return withProject && (written === root || path === join(root, '.git'));
    return SYSTEM.test(spelled) || isInside(path, root) || isInside(path, realPath(homedir()));
  }

  private async judgeOverwrite(use: PathUse): Promise<Verdict> {
    const { path, from, command } = use;
    const [first = '', second = ''] = command?.operands ?? [];
    // `git show HEAD:a > a` is a checkout by other means.
    const isCheckout =
      command?.program === 'git' &&
      second.endsWith(`:${relativePosix(this.root, spelledAsIn(this.root, path))}`);
    if (isCheckout) return this.judgeRemoval(use);
    const targets = (from === undefined ? [path] : this.replacedBy(use, from))
      // A copy or a redirection writes through a link, and a move replaces the link.
      .map((target) => (/^(?:mv|ln)$/.test(command?.program ?? '') ? target : realPath(target)))
      .map(nameOnDisk);
    const { root } = this.removals;
    if (targets.some((target) => this.isOnlyCopy(target)))
      return this.line.hasKept(path, command) ? 'safe' : isTemplate(first) ? 'doubtful' : 'lost';
    // New text for a file is an edit. Another file in its place is its removal.
    if (from === undefined || this.isEdit(use, from)) return 'safe';
    const lost = targets.filter(
      (target) =>
        isInside(root, target) &&
        statOf(target)?.isFile() &&
        !this.line.hasKept(spelledAsIn(this.root, target), command),
    );
    const moved = this.line.originsOf(path, command).filter((origin) => statOf(origin)?.isFile());
    return this.removals.judge([...lost, ...moved.map(nameOnDisk)], true);
  }

  /** The files that a copy or a move would give another content. Both its ends may be folders. */
  private replacedBy({ path, command }: PathUse, from: string): string[] {
    const { disk } = this.removals;
    if (isComputed(from) || command?.program === 'ln') return [path];
    const isPattern = hasWildcard(from) && !statOf(from);
    return (isPattern ? disk.expand(from) : [from]).flatMap((source) => {
      const target = isPattern && hasWildcard(path) ? join(dirname(path), basename(source)) : path;
      const isMerge = statOfTarget(source)?.isDirectory() && statOfTarget(target)?.isDirectory();
      if (!isMerge) return hasSameBytes(source, target) ? [] : target;
      return disk.below(source).flatMap((file) => {
        const copy = join(target, relative(source, file));
        return statOf(copy)?.isFile() && !hasSameBytes(file, copy) ? copy : [];
      });
    });
  }

  /** As in `jq . a > b && mv b a`, or `sed -i.bak … a; mv a.bak a`. */
  private isEdit({ path, command }: PathUse, from: string): boolean {
    const written = this.line
      .writesBefore(command)
      .filter((use) => use.path === from && use.how !== 'move');
    if (written.length > 0) return written.every((use) => (use.from ?? path) === path);
    return !statOf(from) && this.line.hasRead(path, command);
  }

  private isOnlyCopy(path: string): boolean {
    const { root } = this.removals;
    const stats = statOf(path);
    const hasContent = stats?.isFile() === true && stats.size !== 0;
    if (isInside(root, path))
      return hasContent && (isDataFile(path) || posixPath(path).includes('/.git/'));
    const isDotfile = /^\.(?:ssh\/)?(?!\.\/)[^/]+$/.test(relativePosix(realPath(homedir()), path));
    return !isTemporary(path, root) && (hasContent || isDotfile || SETTINGS.test(path));
  }

  private async judgeComputed(use: PathUse): Promise<Verdict> {
    const { path, command } = use;
    const names = path.split(sep);
    const known = names.slice(0, names.findIndex(isComputed) + 1).join(sep);
    const isInTemporary =
      isAbsolute(known) && !isInside(this.root, known) && isTemporary(known, this.root);
    const ownNames = isAbsolute(path) ? relative(this.root, path).split(sep) : names;
    const isRebuilt = ownNames.some(isRebuiltName) || isRebuiltFile(basename(path));
    if (isInTemporary || isRebuilt) return 'safe';
    // `$ROOT/build` is built if this project's own folder of that name is.
    const built = /^(?:build|target)$/.exec(names[names.findLastIndex(isComputed) + 1] ?? '')?.[0];
    if (built && (await this.removals.isOutput(join(this.removals.root, built)))) return 'safe';
    // A name whose start is written out, such as `shot-$n.png`, can only be one of those that start so.
    const [start = ''] = basename(known).split(COMPUTED);
    if (!/\w/.test(start) || command?.isElsewhere || !isInside(this.root, dirname(known)))
      return 'doubtful';
    const verdict = await this.judgeRemoval({
      ...use,
      path: join(dirname(known), `${start}*`),
      isDeep: true,
    });
    return verdict === 'safe' ? 'safe' : 'doubtful';
  }

  /** What the line moves to the path beforehand goes with it. */
  private async judgeRemoval(use: PathUse, moves = 0): Promise<Verdict> {
    const verdicts = [await this.judgePresent(use)];
    for (const path of new Set(
      moves < MAX_MOVES ? this.line.originsOf(use.path, use.command) : [],
    )) {
      if (verdicts.includes('lost')) break;
      verdicts.push(
        isComputed(path) ? 'doubtful' : await this.judgeRemoval({ ...use, path }, moves + 1),
      );
    }
    return worstOf(verdicts);
  }

  private async judgePresent(use: PathUse): Promise<Verdict> {
    const { removals, line } = this;
    const { root, disk } = removals;
    const { command } = use;
    if (command?.isElsewhere) return (await removals.isOutput(use.path)) ? 'safe' : 'lost';
    const isFollowed =
      use.how === 'empty' ||
      command?.operands.some(
        (word) => word.endsWith('/') && pathAt(command.cwd, word) === use.path,
      );
    const path = widened(nameOnDisk(isFollowed ? realPath(use.path) : use.path));
    const isPattern = hasWildcard(path) && !statOf(path);
    if (!isPattern && line.hasMade(use.path, command)) return 'safe';
    if (!isInside(root, path)) {
      if (isPattern && line.hasMade(dirname(use.path), command)) return 'safe';
      // The neighbours of a project are projects, wherever it lies.
      const isNeighbour =
        command?.operands.some((word) => word.startsWith('../')) === true &&
        isInside(this.root, command.cwd) &&
        !relative(root, path).split(sep).some(isRebuiltName);
      return !isNeighbour && (await removals.isOutput(path)) ? 'safe' : 'lost';
    }
    // git could bring these back, but nobody means to delete the whole of a project's sources.
    if (/^(?:(?:\*\*\/)?\*|src)$/.test(relativePosix(root, path))) return 'lost';
    if (await removals.isOutput(path)) return 'safe';
    if (stashDepth(line, command) < 0) return 'doubtful';
    if (line.hasKept(use.path, command)) return 'safe';
    const paths = isPattern ? this.matchesOf(path, use) : [path];
    if (disk.isCutShort) return 'lost';
    return removals.judge(paths, !isPattern || /^[^*?[]+\*?[^*]*$/.test(basename(path)));
  }

  private matchesOf(pattern: string, { isDeep }: PathUse): string[] {
    // The pattern of a `find` may be for any letter case, and it also searches git's own folder.
    const [top = '', below] = pattern.split(`${sep}**${sep}`);
    const name = basename(pattern).replace(/\[[^\]]*\]|[a-z]/gi, (part) =>
      part.length > 1 ? part : `[${part.toLowerCase()}${part.toUpperCase()}]`,
    );
    const { disk } = this.removals;
    const matches =
      below === undefined
        ? disk.expand(pattern)
        : [
            ...disk.expand(join(top, '**', name)),
            ...(basename(pattern) === below
              ? new DiskPaths().expand(join(top, '.git', '**', below))
              : []),
          ];
    return matches
      .filter((path) => isDeep || !statOf(path)?.isDirectory())
      .map((path) => join(realPath(dirname(path)), basename(path)));
  }
}

/** A pattern that is not worked out, such as `!(keep)` or zsh's `^keep`, is taken to match every name. */
function widened(path: string): string {
  if (!UNUSUAL_PATTERN.test(basename(path)) && !UNUSUAL_PATTERN.test(dirname(path))) return path;
  const isOpen = UNUSUAL_PATTERN.test(basename(path)) && !statOf(path);
  return dirname(path) === path
    ? path
    : join(widened(dirname(path)), isOpen ? '*' : basename(path));
}

function hasSameBytes(a: string, b: string): boolean {
  const [first, second] = [statOfTarget(a), statOfTarget(b)];
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return (
    first.size <= MAX_COMPARED_BYTES &&
    unlessThrown(() => readFileSync(a).equals(readFileSync(b))) === true
  );
}
