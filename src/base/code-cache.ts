// Built under the name of each program whose start a caller waits for. It runs the bundle whose name
// ends in `.code.js`, from what V8 compiled of it the last time, which is kept beside it.
import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { unlessThrown } from './unless-thrown';

/** By then V8 has also compiled the functions that a start calls. */
const WARM_MS = 1000;
const HASH_BYTES = 20;

export default run(__filename.replace(/\.js$/, '')).default;

function run(program: string): { default?: unknown } {
  const filename = `${program}.code.js`;
  const cacheFile = `${program}.${executableId()}.cache`;
  const source = readSource(filename);
  const cachedData = readCache(cacheFile, source);
  const script = new Script(
    `(function (module, exports, require, __filename, __dirname) {${source.toString()}\n})`,
    { filename, cachedData },
  );
  if (!cachedData || script.cachedDataRejected)
    whenWarm(() => writeCache(cacheFile, source, script.createCachedData()));
  const module = { exports: {} };
  const body = script.runInThisContext() as (...names: unknown[]) => void;
  body(module, module.exports, createRequire(filename), filename, __dirname);
  return module.exports;
}

/**
 * V8 takes code from any build of its own version, and crashes on that of another system, C library or
 * embedder. So each executable has its own cache. Its path is left out, as an AppImage's changes at each start.
 */
function executableId(): string {
  const { platform, arch, versions, execPath } = process;
  // An upgrade may have removed the file of a process that still runs.
  const { size, mtimeMs } = statSync(execPath, { throwIfNoEntry: false }) ?? {};
  const facts = JSON.stringify([cachedDataVersionTag(), platform, arch, versions, size, mtimeMs]);
  return createHash('sha1').update(facts).digest('hex').slice(0, 16);
}

/** A bundle that is missing fails as it would under `require`. */
function readSource(filename: string): Buffer {
  return readFileSync(createRequire(filename).resolve(filename));
}

function readCache(path: string, source: Buffer): Buffer | undefined {
  const bytes = unlessThrown(() => readFileSync(path));
  if (!bytes) return undefined;
  const code = bytes.subarray(HASH_BYTES);
  return hashOf(source, code).equals(bytes.subarray(0, HASH_BYTES)) ? code : undefined;
}

/** In a folder that cannot be written, each start compiles afresh. */
function writeCache(path: string, source: Buffer, code: Buffer): void {
  unlessThrown(() => writeFileSync(path, Buffer.concat([hashOf(source, code), code])));
}

/** V8 compares only the length of the source, and may crash on code that is torn. */
function hashOf(source: Buffer, code: Buffer): Buffer {
  return createHash('sha1').update(source).update(code).digest();
}

function whenWarm(work: () => void): void {
  process.once('exit', work);
  setTimeout(() => {
    process.off('exit', work);
    work();
  }, WARM_MS).unref();
}
