// Undo changes only files. So a turn notes where it moved branches and the stash, for the person to put back.
import { join } from 'node:path';
import { textOfFile } from '../../base/file-stats';
import { singleQuoted } from '../../base/single-quoted';
import { git } from '../../git/git';
import { locate, type Location } from '../../git/work-tree/location';
import { refsStampOf } from '../../git/work-tree/refs-stamp';
import { oneLine } from '../../model/runs/row';
import type { RefMove } from '../../model/runs/turn';
import type { RefChange } from '../store/turn-log';

const HEAD = 'HEAD';
const BRANCH = 'refs/heads/';
/** Followed by the entry's hash. Its value is its message. */
const STASH = 'stash ';

/** By name. `HEAD` has the name of its branch, or a hash. */
export type RefValues = Map<string, string>;

/** The refs of one folder's repository. git is asked only after its files have changed. */
export class Refs {
  private known: { stamp: string; values: Promise<RefValues | undefined> } | undefined;

  constructor(private readonly folder: string) {}

  /** The same object for as long as nothing moves. Undefined without a repository. */
  now(): Promise<RefValues | undefined> {
    const location = locate(this.folder);
    if (!location) return Promise.resolve(undefined);
    const stamp = refsStampOf(location.gitFolder);
    if (this.known?.stamp !== stamp)
      this.known = { stamp, values: read(location).catch(() => undefined) };
    return this.known.values;
  }
}

export function changesBetween(before?: RefValues, after?: RefValues): RefChange[] {
  if (!before || !after || before === after) return [];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [from, to] = [before.get(name), after.get(name)];
    if (from === to || from === ELSEWHERE || to === ELSEWHERE) return [];
    return { name, from, to, wasHead: before.get(HEAD) === name || undefined };
  });
}

export function isStash({ name }: RefChange): boolean {
  return name.startsWith(STASH);
}

/** What these changes, oldest first, come to. */
export function movesOf(changes: RefChange[]): RefMove[] {
  const net = new Map<string, RefChange>();
  for (const change of changes)
    net.set(change.name, { ...(net.get(change.name) ?? change), to: change.to });
  const all = [...net.values()].filter(({ from, to }) => from !== to);
  const head = all.find(({ name }) => name === HEAD);
  // git neither moves nor deletes the branch that is checked out, and HEAD needs its branch to be there.
  const rankOf = ({ name, to }: RefChange): number =>
    name === HEAD ? 1 : to === undefined ? 0 : 2;
  return all
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map((change) => {
      const isHead = head ? head.from === change.name : change.wasHead === true;
      const { name, from, to } = change;
      if (isStash(change)) return stashMove(name.slice(STASH.length), from);
      return {
        name: short(name) ?? name,
        from: short(from),
        to: short(to),
        command: commandFor(change, isHead),
      };
    });
}

/** Stands for a branch that another worktree has checked out, which is another agent's to move. */
const ELSEWHERE = 'elsewhere';

function commandFor({ name, from, to }: RefChange, isHead: boolean): string {
  const branch = word(short(name) ?? name);
  if (from === undefined)
    return isHead ? `git update-ref -d ${word(name)}` : `git branch -D ${branch}`;
  if (name !== HEAD)
    return isHead && to ? `git reset -q ${from}` : `git branch -f ${branch} ${from}`;
  // Unlike a checkout, these leave the files alone.
  const verb = from.startsWith(BRANCH) ? 'symbolic-ref' : 'update-ref --no-deref';
  return `git ${verb} HEAD ${word(from)} && git reset -q`;
}

function stashMove(hash: string, message: string | undefined): RefMove {
  // The command may be pasted into a terminal, which the message must not steer.
  if (message !== undefined)
    return {
      name: 'stash',
      from: hash,
      command: `git stash store -m ${word(oneLine(message))} ${hash}`,
    };
  const entry = `"$(git stash list --format='%gd %H' | sed -n 's/ ${hash}$//p')"`;
  return { name: 'stash', to: hash, command: `git stash drop ${entry}` };
}

function short(name: string | undefined): string | undefined {
  return name?.startsWith(BRANCH) ? name.slice(BRANCH.length) : name;
}

function word(text: string): string {
  return /^\w[\w./@+-]*$/.test(text) ? text : singleQuoted(text);
}

async function read({ top, gitFolder }: Location): Promise<RefValues> {
  const format = '--format=%(refname) %(objectname) %(HEAD)%(worktreepath)';
  const [branches, stash] = await Promise.all([
    git(top, ['for-each-ref', format, BRANCH]),
    git(top, ['log', '--walk-reflogs', '--format=%H %gs', '--ignore-missing', 'refs/stash', '--']),
  ]);
  const values: RefValues = new Map();
  const head = textOfFile(join(gitFolder, HEAD))?.replace('ref:', '').trim();
  if (head) values.set(HEAD, head);
  for (const [, name = '', hash = '', mark, worktree] of branches.matchAll(
    /^(\S+) (\S+) (.)(.*)$/gm,
  )) {
    values.set(name, mark === '*' || !worktree ? hash : ELSEWHERE);
    if (mark === '*') values.set(HEAD, name);
  }
  for (const [, hash = '', message = ''] of [...stash.matchAll(/^(\S+) (.*)$/gm)].reverse())
    values.set(STASH + hash, message);
  return values;
}
