import { readdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';

/** Empty for a file that is missing or cannot be read. */
export function textOrEmpty(path: string): Promise<string> {
  return readFile(path, 'utf8').catch(() => '');
}

/** The reads that loading the hook files takes. */
export interface Disk {
  stat(path: string): Promise<Stats>;
  readFile(path: string): Promise<Buffer>;
  readdir(path: string): Promise<string[]>;
  realpath(path: string): Promise<string>;
}

export const YIELDING_DISK: Disk = { stat, readFile, readdir, realpath };

/**
 * For a host's first load, and never for an event. While an editor starts, each turn of its loop can
 * go to another extension for hundreds of milliseconds, in which no listener of ours would exist.
 */
export const IMMEDIATE_DISK: Disk = {
  stat: (path) => new Promise((resolve) => resolve(statSync(path))),
  readFile: (path) => new Promise((resolve) => resolve(readFileSync(path))),
  readdir: (path) => new Promise((resolve) => resolve(readdirSync(path))),
  realpath: (path) => new Promise((resolve) => resolve(realpathSync.native(path))),
};
