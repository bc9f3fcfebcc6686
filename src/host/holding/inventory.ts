// What the hooks of one folder are made of, as far as an approval covers it.
import { readHashed } from '../../base/content-hash';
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
import type { Hook, HookFile, HookSource } from '../../model/hooks/hook';
import { runnersOf, type RunnerSources } from '../../model/hooks/runners';
import { filesLoadedBy } from '../../model/hooks/scope';
import type { LoadedFile } from '../loading/loaded-file';

const MAX_SHOWN_BYTES = 200_000;

/** A hook's definition, a runner, a module or a prompt file. */
export interface Piece {
  /** Names it from one version to the next. */
  key: string;
  title: string;
  text: string;
  parts: string[];
}

export interface Makeup {
  hook: Hook;
  definition: Piece;
  action: WrittenHook['action'];
  runners: Piece[];
  files: Piece[];
}

export interface Inventory {
  hooks: Makeup[];
  /** With the runners that no hook uses yet. */
  pieces: Piece[];
  hookFiles: Omit<OriginInquiry, 'since'>[];
  /** The modules and prompt files, by path. One that is missing has no parts. */
  files: Map<string, Piece & { bytes: Uint8Array }>;
}

const parsed = new WeakMap<Buffer, WrittenFile>();

export async function takeInventory(
  loaded: LoadedFile[],
  sources: RunnerSources,
): Promise<Inventory> {
  const inventory: Inventory = { hooks: [], pieces: [], hookFiles: [], files: new Map() };
  for (const { inForce, bytesInForce: bytes, source } of loaded) {
    if (!inForce || !bytes) continue;
    const written = writtenIn(bytes, source);
    const { path, format } = source;
    inventory.hookFiles.push({ path, format, bytes, parts: partsIn(written) });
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
      const files: Piece[] = [];
      for (const file of new Set(filesLoadedBy(hook))) {
        const piece = inventory.files.get(file) ?? (await readPiece(file, source.base));
        inventory.files.set(file, piece);
        files.push(piece);
      }
      const used = ownRunnersOf(hook, inForce, sources).flatMap((name) => runners.get(name) ?? []);
      inventory.hooks.push({ hook, definition, action: own.action, runners: used, files });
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

async function readPiece(path: string, base: string): Promise<Piece & { bytes: Uint8Array }> {
  const title = relativePosix(base, path);
  const key = `file ${title}`;
  const file = await readHashed(path);
  if (!file) return { key, title, text: '', parts: [], bytes: Buffer.of() };
  const { bytes, hash } = file;
  const text =
    (bytes.length <= MAX_SHOWN_BYTES ? decodeLoosely(bytes) : undefined) ??
    `(${bytes.length} bytes that cannot be shown here, with the hash ${hash}. Open the file to read it.)`;
  return { key, title, text, parts: [partOfFile(key, hash)], bytes };
}
