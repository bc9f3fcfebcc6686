import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../base/file-stats';
import { decodeLoosely } from '../base/text';
import { unlessThrown } from '../base/unless-thrown';
import { kindOfName } from './built-in/names';
import { passwordInUrl } from './built-in/url-passwords';
import { isPlaceholder, isRandom, isWordy } from './built-in/values';

const MIN_LENGTH = 8;
const MAX_LENGTH = 16 * 1024;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_REMEMBERED = 1000;
const MAX_FOLDERS = 200;
const SEARCH_AGAIN_MS = 10_000;
const NOT_SEARCHED = /^(?:\.|(?:node_modules|vendor|venv|dist|build|target|__pycache__)$)/;

const ENV_FILE = /^\.env(?:rc|[.-].+)?$|\.env$/;
const TEMPLATE = /(?:^|[.-])(?:example|sample|template|tmpl|dist|defaults|schema)(?:$|\.)/;
const ENTRY =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\[^]|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;

type Environment = Record<string, string | undefined>;

/**
 * Collects the secrets that are at hand, which are never stored. It keeps those that it has met, since
 * calls with different environments overlap, and an old password may still be valid somewhere.
 */
export class KnownValues {
  private readonly values = new Set<string>();
  private readonly read = new Map<string, { stamp: string; items: string[] }>();
  private readonly searched = new Map<string, { at: number; files: string[] }>();
  private readonly judged = new Map<string, string[]>();

  /** Adds those of these environments and of the folders' `.env` files as they are now. Returns all. */
  learn(environments: Environment[], folders: string[]): string[] {
    const inFiles = [...new Set(folders)]
      .flatMap((folder) => [...this.cached(folder, envFilesIn), ...this.envFilesBelow(folder)])
      .flatMap((file) => this.cached(file, secretsInFile));
    const inVariables = environments.flatMap((environment) =>
      Object.entries(environment).flatMap(([name, value = '']) =>
        value.length < MIN_LENGTH ? [] : this.judge(name, value),
      ),
    );
    const present = new Set([...inVariables, ...inFiles]);
    for (const value of present) this.values.add(value);
    for (const oldest of this.values) {
      if (this.values.size <= MAX_REMEMBERED) break;
      if (!present.has(oldest)) this.values.delete(oldest);
    }
    return [...this.values];
  }

  /** As in a repository of several packages. The search is too slow to repeat for each call. */
  private envFilesBelow(top: string): string[] {
    const last = this.searched.get(top);
    if (last && performance.now() - last.at < SEARCH_AGAIN_MS) return last.files;
    const folders = foldersIn(top);
    for (const folder of folders)
      if (folders.length < MAX_FOLDERS) folders.push(...foldersIn(folder));
    const files = folders.slice(0, MAX_FOLDERS).flatMap(envFilesIn);
    if (this.searched.size >= MAX_REMEMBERED) this.searched.clear();
    this.searched.set(top, { at: performance.now(), files });
    return files;
  }

  private judge(name: string, value: string): string[] {
    const entry = `${name}=${value}`;
    const known = this.judged.get(entry);
    if (known) return known;
    if (this.judged.size >= MAX_REMEMBERED) this.judged.clear();
    const secrets = secretsOf(name, value);
    this.judged.set(entry, secrets);
    return secrets;
  }

  private cached(path: string, load: (path: string) => string[]): string[] {
    try {
      const { ino, size, ctimeMs, mtimeMs } = statSync(path);
      const stamp = [ino, size, ctimeMs, mtimeMs].join();
      const known = this.read.get(path);
      if (known?.stamp === stamp) return known.items;
      if (this.read.size >= MAX_REMEMBERED) this.read.clear();
      const items = load(path);
      // A second change within the clock's tick would leave the same stamp.
      if (Date.now() - ctimeMs > 50) this.read.set(path, { stamp, items });
      return items;
    } catch {
      // What we cannot read, a hook with the same rights cannot print.
      return [];
    }
  }
}

function foldersIn(folder: string): string[] {
  return entriesOf(folder)
    .filter((entry) => entry.isDirectory() && !NOT_SEARCHED.test(entry.name))
    .slice(0, MAX_FOLDERS)
    .map(({ name }) => join(folder, name));
}

function envFilesIn(folder: string): string[] {
  return entriesOf(folder)
    .filter(
      (entry) => ENV_FILE.test(entry.name) && !TEMPLATE.test(entry.name) && !entry.isDirectory(),
    )
    .map(({ name }) => join(folder, name));
}

function secretsInFile(path: string): string[] {
  // A password manager may put a pipe there, and reading that would block.
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return [];
  const text = decodeLoosely(readFileSync(path)) ?? '';
  return [...text.matchAll(ENTRY)].flatMap(([, name = '', double, single, back, bare = '']) => {
    const unescaped = double?.replace(/\\([n"\\$])/g, (_, char: string) =>
      char === 'n' ? '\n' : char,
    );
    // Loaders disagree on escapes and on where a comment starts, so each reading counts.
    const readings = [double, unescaped, single, back, bare.split(/\s#/)[0], bare.split('#')[0]];
    return readings.flatMap((value) => (value ? secretsOf(name, value) : []));
  });
}

function secretsOf(name: string, given: string): string[] {
  const value = given.trim();
  if (value.length > MAX_LENGTH) return [];
  const password = passwordInUrl(value);
  if (password !== undefined) return [password, decoded(password)].filter(isWorthHiding);
  const kind = kindOfName(name);
  if (!kind || (kind === 'hint' && !(value.length >= 16 && isRandom(value.slice(0, 512)))))
    return [];
  return isWorthHiding(value) ? [value] : [];
}

/** A short or plain value, such as `postgres`, would be hidden wherever that word is used. */
function isWorthHiding(value: string): boolean {
  const start = value.slice(0, 512);
  if (value.length < MIN_LENGTH || isPlaceholder(start)) return false;
  if (/^\d+$/.test(value)) return value.length >= 12;
  return !isWordy(start) || /\d/.test(value) || value.length >= 16;
}

function decoded(password: string): string {
  return unlessThrown(() => decodeURIComponent(password)) ?? password;
}
