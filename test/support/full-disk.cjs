// A preload that stands in for a full disk, since mounting a small one takes privileges. While the file
// $FULL_DISK_FLAG exists, writes below $XDG_STATE_HOME fail. If it holds a number, those of up to that many
// bytes still fit. As on a real disk, a file that was to be replaced is left empty, and renaming and
// removing still work. Linux only.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { resolve } = require('node:path');

const { FULL_DISK_FLAG, XDG_STATE_HOME } = process.env;
/** Which argument of each function is the file that it writes. */
const PLACE_OF_TARGET = { write: 0, writev: 0, writeFile: 0, appendFile: 0, copyFile: 1, cp: 1 };

/** `file` is a path, a descriptor or a FileHandle. */
function isOnFullDisk(file) {
  if (!fs.existsSync(FULL_DISK_FLAG)) return false;
  const descriptor = file.fd ?? file;
  const path =
    typeof descriptor === 'number' ? fs.readlinkSync(`/proc/self/fd/${descriptor}`) : String(file);
  return resolve(path).startsWith(`${XDG_STATE_HOME}/`);
}

function fits(name, args) {
  const room = Number(fs.readFileSync(FULL_DISK_FLAG, 'utf8'));
  if (PLACE_OF_TARGET[name] === 1) return fs.statSync(args[0]).size <= room;
  const data = args.flat().filter((arg) => typeof arg === 'string' || ArrayBuffer.isView(arg));
  return data.reduce((bytes, part) => bytes + Buffer.byteLength(part), 0) <= room;
}

function noSpace(name, file) {
  if (name === 'writeFile' && typeof file === 'string' && fs.existsSync(file))
    fs.truncateSync(file);
  const error = new Error('ENOSPC: no space left on device, write');
  return Object.assign(error, { code: 'ENOSPC', errno: -28, syscall: 'write' });
}

/** `fail` delivers the error in the way that the function does. */
function limit(owner, key, name, fileOf, fail) {
  const real = owner[key];
  if (!real) return;
  owner[key] = function (...args) {
    const file = fileOf(args);
    if (isOnFullDisk(file) && !fits(name, args)) return fail(noSpace(name, file), args);
    return real.apply(this, args);
  };
  // `promisify` reads a symbol on the function to name its results.
  for (const symbol of Object.getOwnPropertySymbols(real)) owner[key][symbol] = real[symbol];
}

const thrown = (error) => {
  throw error;
};
const calledBack = (error, args) => process.nextTick(args.at(-1), error);
const rejected = (error) => Promise.reject(error);

for (const [name, place] of Object.entries(PLACE_OF_TARGET)) {
  const fileOf = (args) => args[place];
  limit(fs, `${name}Sync`, name, fileOf, thrown);
  limit(fs, name, name, fileOf, calledBack);
  limit(fs.promises, name, name, fileOf, rejected);
}
const { open } = fs.promises;
fs.promises.open = async (...args) => {
  const handle = await open(...args);
  for (const name of Object.keys(PLACE_OF_TARGET))
    limit(handle, name, name, () => handle, rejected);
  return handle;
};
syncBuiltinESMExports();
