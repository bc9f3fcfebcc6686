// What the hooks of one folder are made of, as far as an approval covers it.
import { stat } from 'node:fs/promises';
import { readHashed } from '../../base/content-hash';
import { versionOf } from '../../base/file-stats';
import { relativePosix } from '../../base/paths';
import { decodeLoosely } from '../../base/text';
import {
  partsIn,
  readWritten,
  type Written,
  type WrittenFile,
  type WrittenHook,
} from '../../config/hook-parts';
import type { OriginInquiry } from '../../model/contracts/engine-questions';
import { isAgentGate, type Hook, type HookFile, type HookSource } from '../../model/hooks/hook';
import { runnersOf, type RunnerSources } from '../../model/hooks/runners';
import { filesLoadedBy } from '../../model/hooks/scope';
import type { LoadedFile } from '../loading/loaded-file';
import { importsOf, scriptsOf } from './gate-code';

const MAX_SHOWN_BYTES = 200_000;
const MAX_FILES_OF_GATE = 100;

/** A hook's definition, a runner, or a file. */
export interface Piece {
  /** Names it from one version to the next. */
  key: string;
  title: string;
  text: string;
  parts: string[];
}

/** A module, a prompt file, or other code of an agent's gate. One that is missing has no hash and no parts. */
export interface FilePiece extends Piece {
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
  files: FilePiece[];
}

export interface Inventory {
  hooks: Makeup[];
  /** With the runners that no hook uses yet. */
  pieces: Piece[];
  hookFiles: Omit<OriginInquiry, 'since'>[];
  /** By path. */
  files: Map<string, FilePiece>;
  patterns: { format: HookSource['format']; pattern: string }[];
}

const parsed = new WeakMap<Buffer, WrittenFile>();

export async function takeInventory(
  loaded: LoadedFile[],
  sources: RunnerSources,
): Promise<Inventory> {
  const inventory: Inventory = {
    hooks: [],
    pieces: [],
    hookFiles: [],
    files: new Map(),
    patterns: [],
  };
  for (const { inForce, bytesInForce: bytes, source } of loaded) {
    if (!inForce || !bytes) continue;
    const written = writtenIn(bytes, source);
    const { path, format } = source;
    inventory.hookFiles.push({ path, format, bytes, parts: partsIn(written) });
    inventory.patterns.push(...inForce.secretPatterns.map((pattern) => ({ format, pattern })));
    const runners = new Map(
      [...written.runners].map(([name, runner]) => [
        name,
        pieceOf(`runner ${name}`, `runner "${name}"`, runner),
      ]),
    );
    inventory.pieces.push(...runners.values());
    for (const hook of inForce.hooks) {
      const own = written.hooks.get(hook.id);
      if (!own) throw new Error(`The hook ${hook.id} is not in the file that it was loaded from`);
      const definition = pieceOf(`${format} ${hook.id}`, 'definition', own);
      const files = await filesOf(hook, inventory.files);
      const used = ownRunnersOf(hook, inForce, sources).flatMap((name) => runners.get(name) ?? []);
      inventory.hooks.push({
        hook,
        json: own.json,
        definition,
        action: own.action,
        runners: used,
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

/** The names of those that its own file defines. That can include the user's default. */
function ownRunnersOf(hook: Hook, file: HookFile, sources: RunnerSources): string[] {
  const used = runnersOf(hook, sources);
  return [...file.runners].flatMap(([name, runner]) => (used.includes(runner) ? name : []));
}

/** `known` has the files that were read for other hooks, and gets those of this one. */
async function filesOf(hook: Hook, known: Map<string, FilePiece>): Promise<FilePiece[]> {
  const { base } = hook.source;
  const hasCode = isAgentGate(hook);
  const paths = new Set([...filesLoadedBy(hook), ...(hasCode ? scriptsOf(hook) : [])]);
  const files: FilePiece[] = [];
  for (const path of paths) {
    const piece = known.get(path) ?? (await readPiece(path, base));
    known.set(path, piece);
    files.push(piece);
    for (const other of hasCode ? await importsOf(path, piece.text, base) : [])
      if (paths.size < MAX_FILES_OF_GATE) paths.add(other);
  }
  return files;
}

async function readPiece(path: string, base: string): Promise<FilePiece> {
  const title = relativePosix(base, path);
  const key = `file ${title}`;
  const version = versionOf(await stat(path).catch(() => undefined));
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
