// What the hooks of one folder are made of, as far as an approval covers it.
import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { readHashed } from '../../base/content-hash';
import { versionOf } from '../../base/file-stats';
import { innermostFolder, relativePosix } from '../../base/paths';
import { decodeLoosely } from '../../base/text';
import { importsOf, isOfProject, scriptsOf } from '../../config/hook-code';
import {
  partsIn,
  readWritten,
  writtenOf,
  type Written,
  type WrittenFile,
  type WrittenHook,
} from '../../config/hook-parts';
import type { OriginInquiry } from '../../model/contracts/engine-questions';
import { withQuickFix } from '../../model/hooks/quick-fix';
import { isAgentGate, type Hook, type HookFile, type HookSource } from '../../model/hooks/hook';
import { runnersOf, withRunnersAsSteps, type RunnerSources } from '../../model/hooks/runners';
import { filesLoadedBy } from '../../model/hooks/scope';
import type { LoadedFile } from '../loading/loaded-file';
import { inheritanceOf, type Inheritance } from './inheritance';

const MAX_SHOWN_BYTES = 200_000;
const MAX_FILES_OF_HOOK = 100;
/** A larger file is a built program, which is too slow to read for each run of a background hook. */
const MAX_SCRIPT_BYTES = 2_000_000;
const HOOKS_READ_AT_ONCE = 32;

/** A hook's definition, a runner, or a file. */
export interface Piece {
  /** Names it from one version to the next. */
  key: string;
  title: string;
  text: string;
  parts: string[];
}

/** A module, a prompt file, a script or an import. One that is missing has no hash and no parts. */
interface FilePiece extends Piece {
  bytes: Uint8Array;
  hash?: string;
  /** From before it was read. */
  version: string;
}

export interface Makeup {
  hook: Hook;
  /** As it is written. */
  json: unknown;
  definition: Piece;
  action: WrittenHook['action'];
  runners: Piece[];
  /** The same by name, as they are written. */
  runnersJson: Record<string, unknown>;
  files: FilePiece[];
}

export interface Inventory {
  hooks: Makeup[];
  /** With the runners that no hook uses yet. */
  pieces: Piece[];
  hookFiles: Omit<OriginInquiry, 'since'>[];
  inheritance: Inheritance;
  /** The parts that the hook file has only together with its bases. */
  inheritedParts: Set<string>;
  /** By path. */
  files: Map<string, FilePiece>;
  patterns: { format: HookSource['format']; pattern: string }[];
  /** Set if a file has `"keepTurns": false`. */
  turnsOff?: { source: HookSource; piece: Piece };
}

/** Each file is read and searched once, however many hooks have it. */
interface Reading {
  pieces: Map<string, Promise<FilePiece>>;
  stats: Map<string, Promise<Stats | undefined>>;
  imports: Map<string, Promise<string[]>>;
  /** By piece, its last approved text. */
  approvedTexts: ReadonlyMap<string, string>;
  /** The folders of the bases, whose code counts as the project's does. */
  bases: string[];
}

const parsed = new WeakMap<Buffer, WrittenFile>();

export async function takeInventory(
  loaded: LoadedFile[],
  sources: RunnerSources,
  approvedTexts: ReadonlyMap<string, string>,
): Promise<Inventory> {
  const inheritance = inheritanceOf(loaded);
  const reading: Reading = {
    bases: inheritance.folders,
    pieces: new Map(),
    stats: new Map(),
    imports: new Map(),
    approvedTexts,
  };
  const inventory: Inventory = {
    hooks: [],
    pieces: [],
    hookFiles: [],
    inheritance,
    inheritedParts: new Set(),
    files: new Map(),
    patterns: [],
  };
  for (const { inForce, bytesInForce: bytes, joinedInForce: joined, source } of loaded) {
    if (!inForce || !bytes) continue;
    const { path, format } = source;
    const written = joined ? writtenOf(joined, format) : writtenIn(bytes, source);
    const parts = partsIn(writtenIn(bytes, source));
    inventory.hookFiles.push({ path, format, bytes, parts });
    if (joined) {
      inventory.inheritedParts = new Set(partsIn(written));
      for (const part of parts) inventory.inheritedParts.delete(part);
    }
    inventory.patterns.push(...inForce.secretPatterns.map((pattern) => ({ format, pattern })));
    if (written.turnsOff) {
      inventory.turnsOff = { source, piece: pieceOf('keepTurns', 'setting', written.turnsOff) };
      inventory.pieces.push(inventory.turnsOff.piece);
    }
    const runners = new Map(
      [...written.runners].map(([name, runner]) => [
        name,
        pieceOf(`runner ${name}`, `runner "${name}"`, runner),
      ]),
    );
    inventory.pieces.push(...runners.values());
    const filesByHook = await filesOfEach(inForce.hooks, sources, reading);
    for (const hook of inForce.hooks) {
      const own = written.hooks.get(hook.id);
      if (!own) throw new Error(`The hook ${hook.id} is not in the file that it was loaded from`);
      const definition = pieceOf(`${format} ${hook.id}`, 'definition', own);
      const files: FilePiece[] = [];
      for (const [path, piece] of filesByHook.get(hook) ?? []) {
        inventory.files.set(path, piece);
        files.push(piece);
      }
      const used = ownRunnersOf(hook, inForce, sources);
      inventory.hooks.push({
        hook,
        json: own.json,
        definition,
        action: own.action,
        runners: used.flatMap((name) => runners.get(name) ?? []),
        runnersJson: Object.fromEntries(
          used.map((name) => [name, written.runners.get(name)?.json]),
        ),
        files,
      });
      inventory.pieces.push(definition);
    }
  }
  inventory.pieces.push(...inventory.files.values());
  return inventory;
}

/** Of the files as they were last read, valid or not. */
export function partsOnDisk(loaded: LoadedFile[]): string[] {
  return loaded.flatMap(({ bytes, source }) => (bytes ? partsIn(writtenIn(bytes, source)) : []));
}

/** Ties an approval to the file's name as well as to its content. */
export function partOfFile(key: string, hash: string): string {
  return `${key} ${hash}`;
}

function writtenIn(bytes: Buffer, { format }: HookSource): WrittenFile {
  const written = parsed.get(bytes) ?? readWritten(bytes, format);
  parsed.set(bytes, written);
  return written;
}

function pieceOf(key: string, title: string, { json, parts }: Written): Piece {
  return { key, title, parts, text: JSON.stringify(json, null, 2) };
}

/** The names of those that its own file defines. That can include the user's default, which also fixes a linter's findings. */
function ownRunnersOf(hook: Hook, file: HookFile, sources: RunnerSources): string[] {
  const used = withQuickFix(hook).flatMap((each) => runnersOf(each, sources));
  return [...file.runners].flatMap(([name, runner]) => (used.includes(runner) ? name : []));
}

/** A hook with no files has no entry, and costs no wait. */
async function filesOfEach(
  hooks: Hook[],
  sources: RunnerSources,
  reading: Reading,
): Promise<Map<Hook, Map<string, FilePiece>>> {
  const found = new Map<Hook, Map<string, FilePiece>>();
  const pending: Promise<unknown>[] = [];
  for (const hook of hooks) {
    const named = filesLoadedBy(hook).concat(
      hasCode(hook) ? scriptsOf(withRunnersAsSteps(hook, sources), reading.bases) : [],
    );
    if (named.length === 0) continue;
    pending.push(filesOf(hook, named, reading).then((files) => found.set(hook, files)));
    if (pending.length === HOOKS_READ_AT_ONCE) await Promise.all(pending.splice(0));
  }
  await Promise.all(pending);
  return found;
}

/** git's gates run as the branch has them, so their scripts and imports need no approval. */
function hasCode(hook: Hook): boolean {
  return hook.background || isAgentGate(hook);
}

/** By path, those that it names and what they import. */
async function filesOf(
  hook: Hook,
  named: string[],
  reading: Reading,
): Promise<Map<string, FilePiece>> {
  const { base } = hook.source;
  const inDoubt = hook.background ? 'omit' : 'include';
  const paths = new Set(named);
  const files = new Map<string, FilePiece>();
  for (const path of paths) {
    const stats = await once(reading.stats, path, () => stat(path).catch(() => undefined));
    const isLarge = (stats?.size ?? 0) > MAX_SCRIPT_BYTES && !filesLoadedBy(hook).includes(path);
    // A script that was approved does not get free by growing.
    if (hook.background && isLarge && !reading.approvedTexts.get(keyOf(path, base))) continue;
    const piece = await once(reading.pieces, path, () => readPiece(path, base, versionOf(stats)));
    files.set(path, piece);
    if (!hasCode(hook)) continue;
    const home = homeOf(path, base, reading.bases);
    const search = (): Promise<string[]> => importsOf(path, piece.text, home, inDoubt);
    for (const other of await once(reading.imports, `${inDoubt} ${path}`, search))
      if (paths.size < MAX_FILES_OF_HOOK) paths.add(other);
  }
  return files;
}

/** The folder within which a file's imports are followed: the project, unless only a base covers the file. */
function homeOf(path: string, project: string, bases: string[]): string {
  return (isOfProject(project, path) ? undefined : innermostFolder(bases, path)) ?? project;
}

function once<T>(results: Map<string, T>, key: string, make: () => T): T {
  const result = results.get(key) ?? make();
  results.set(key, result);
  return result;
}

function keyOf(path: string, base: string): string {
  return `file ${relativePosix(base, path)}`;
}

async function readPiece(path: string, base: string, version: string): Promise<FilePiece> {
  const [key, title] = [keyOf(path, base), relativePosix(base, path)];
  const file = await readHashed(path);
  if (!file) return { key, title, version, text: '', parts: [], bytes: Buffer.of() };
  const text = shownText(file.bytes, file.hash);
  return { key, title, version, text, parts: [partOfFile(key, file.hash)], ...file };
}

export function shownText(bytes: Buffer, hash: string): string {
  return (
    (bytes.length <= MAX_SHOWN_BYTES ? decodeLoosely(bytes) : undefined) ??
    `(${bytes.length} bytes that cannot be shown here, with the hash ${hash}. Open the file to read it.)`
  );
}
