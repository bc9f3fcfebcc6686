// Whether what a file holds now came from git, or from a person. It goes by content, so the answer is the
// same in the middle of a checkout and a week after it.
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { readBlobs } from './answers';
import { git, type GitOptions } from './git';
import { readReflog, type ReflogEntry } from './reflog';
import { findGitFolder } from './work-tree/location';

/** Of the latest commits, of the branches' tips, and of the reflog's entries. */
const MAX_COMMITS = 500;
const MAX_READ_BYTES = 16 * 1024 * 1024;
const HEADS = ['', 'FETCH_', 'MERGE_', 'CHERRY_PICK_', 'REBASE_', 'ORIG_'].map((of) => `${of}HEAD`);
export const STAGED = ':0';
export const IN_CONFLICT = [':2', ':3'];

interface Inquiry {
  path: string;
  bytes: Uint8Array;
  /** What is new in those bytes. */
  parts: string[];
  /** When the file was last looked at. */
  since: number;
  /** The parts of another version. Without it, a version has them only if it is the same. */
  partsOf?: (bytes: Uint8Array) => string[];
}

/** A commit, or a move of HEAD. */
interface Change {
  to: string;
  from: string[];
  /** A plain commit, made here since the last look. */
  isOwn: boolean;
}

interface Blob {
  id: string;
  size: number;
}

/** Those of the parts that git brought. Outside a repository there are none. */
export async function partsFromGit(inquiry: Inquiry): Promise<string[]> {
  const { bytes, parts, since, partsOf } = inquiry;
  const path = await realpath(inquiry.path).catch(() => inquiry.path);
  const [folder, name] = [dirname(path), basename(path)];
  if (findGitFolder(folder) === undefined) return [];
  const changes = await recentChanges(folder, since);
  const commits = [...new Set(changes.flatMap(({ to, from }) => [to, ...from]))];
  const revisions = ['HEAD', STAGED, ...IN_CONFLICT, ...commits];
  const [own = ''] = await lines(folder, ['hash-object', '--stdin', `--path=${name}`], {
    input: Buffer.from(bytes),
  });
  const [stored, ...found] = await lookUp(folder, [
    own,
    ...revisions.map((revision) => `${revision}:./${name}`),
  ]);
  const blobAt = new Map(revisions.map((revision, index) => [revision, found[index]?.id]));
  const versions = new Map<string | undefined, Set<string>>([[own, new Set(parts)]]);
  const others = withinLimit(found.flatMap((blob) => (blob && blob.id !== own ? blob : [])));
  const unconverted = withoutConversions(bytes);
  for (const [at, content] of (await readBlobs(folder, others, Infinity)).entries()) {
    if (!content) continue;
    const isSame = withoutConversions(content) === unconverted;
    versions.set(others[at], new Set(isSame ? parts : partsOf?.(content)));
  }
  const isWrittenByGit =
    stored !== undefined && (await wasStoredFirst(path, own, blobAt.get(STAGED) === own));
  const edits = changes.filter(({ to, from }) =>
    from.every((before) => blobAt.get(before) !== blobAt.get(to)),
  );

  // The resolution of a whole file holds the other side's lines too.
  if (!partsOf && IN_CONFLICT.some((stage) => blobAt.get(stage) !== undefined)) return parts;
  return parts.filter((part) => {
    const has = (revision: string): boolean =>
      versions.get(blobAt.get(revision))?.has(part) ?? false;
    const origins = edits.filter(({ to, from }) => has(to) && !from.some(has));
    if (origins.length > 0) return !(has('HEAD') && origins.every(({ isOwn }) => isOwn));
    return isWrittenByGit || IN_CONFLICT.some(has) || commits.some(has);
  });
}

/** By revision, the content of a file below `folder`. A revision that lacks the file has no entry. */
export async function versionsAt(
  folder: string,
  name: string,
  revisions: string[],
): Promise<Map<string, Buffer>> {
  const found = await lookUp(
    folder,
    revisions.map((revision) => `${revision}:./${name}`),
  );
  const ids = withinLimit(found.flatMap((blob) => blob ?? []));
  const contents = await readBlobs(folder, ids, Infinity);
  return new Map(
    revisions.flatMap((revision, index) => {
      const content = contents[ids.indexOf(found[index]?.id ?? '')];
      return content ? [[revision, content]] : [];
    }),
  );
}

/** A plain commit, as against a merge or a cherry-pick. */
export function isOwnCommit({ subject }: Pick<ReflogEntry, 'subject'>): boolean {
  return /^commit(?: \((?:initial|amend)\))?:/.test(subject);
}

/** A checkout may change line ends and fill in `$Id$` in a way that hashing does not take back. */
function withoutConversions(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/\r|\$Id[^$\n]{0,100}\$/g, '');
}

async function recentChanges(folder: string, since: number): Promise<Change[]> {
  const tips = ['--sort=-committerdate', '--format=%(objectname)', 'refs/heads', 'refs/remotes'];
  const list = ['rev-list', '--ignore-missing'];
  const named = await Promise.all([
    lines(folder, [...list, `--max-count=${MAX_COMMITS}`, '--all', ...HEADS, '--']),
    lines(folder, ['for-each-ref', `--count=${MAX_COMMITS}`, ...tips]),
  ]);
  // After those, so that it has the entry of any commit that they show.
  const reflog = await readReflog(folder, MAX_COMMITS);
  const moves = reflog.flatMap(({ hash, time, subject }, index): Change[] => {
    const from = reflog.slice(index + 1, index + 2).map((entry) => entry.hash);
    const isOwn = isOwnCommit({ subject });
    return time < Math.floor(since / 1000) ? [] : [{ to: hash, from, isOwn }];
  });
  const own = new Set(moves.flatMap(({ to, isOwn }) => (isOwn ? to : [])));
  const hashes = [...reflog.map(({ hash }) => hash), ...named.flat()];
  const family = await lines(folder, [...list, '--no-walk', '--parents', '--stdin', ...HEADS], {
    input: hashes.map((hash) => `${hash}\n`).join(''),
  });
  const commits = family.map((line): Change => {
    const [to = '', ...from] = line.split(' ');
    return { to, from, isOwn: own.has(to) };
  });
  return [...moves, ...commits];
}

async function lookUp(folder: string, names: string[]): Promise<(Blob | undefined)[]> {
  const input = names.map((name) => `${name}\n`).join('');
  const answers = await lines(folder, ['cat-file', '--batch-check'], { input });
  if (answers.length !== names.length) throw new Error('git cannot look up a file of that name.');
  return answers.map((answer) => {
    const [, id, size] = /^([\da-f]+) blob (\d+)$/.exec(answer) ?? [];
    return id === undefined ? undefined : { id, size: Number(size) };
  });
}

/** The ids of the first ones, as far as the limit allows. */
function withinLimit(blobs: Blob[]): string[] {
  let total = 0;
  const sizes = new Map(blobs.map(({ id, size }) => [id, size]));
  return [...sizes].flatMap(([id, size]) => ((total += size) <= MAX_READ_BYTES ? id : []));
}

/** git stores content before it writes it to a file, as from a stash. A person's is stored afterwards. */
async function wasStoredFirst(path: string, id: string, isStaged: boolean): Promise<boolean> {
  const folder = dirname(path);
  const loose = `objects/${id.slice(0, 2)}/${id.slice(2)}`;
  const [object = ''] = await lines(folder, ['rev-parse', '--git-path', loose]);
  const [stored, written] = await Promise.all(
    [resolve(folder, object), path].map((file) => stat(file).catch(() => undefined)),
  );
  if (!stored || !written) return true;
  return stored.mtimeMs === written.mtimeMs ? !isStaged : stored.mtimeMs < written.mtimeMs;
}

async function lines(folder: string, args: string[], options?: GitOptions): Promise<string[]> {
  // A partial clone would otherwise download each old version.
  const env = { ...process.env, GIT_NO_LAZY_FETCH: '1' };
  return (await git(folder, args, { ...options, env })).split('\n').filter(Boolean);
}
