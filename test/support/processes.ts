import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { expect } from 'vitest';

/** A zombie is dead: reaping an orphan is up to the system. */
export function isAlive(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^[^Z]/.test(stdout.trim());
}

/** The process ids that a hook wrote to this file, once there are as many. */
export async function pidsIn(folder, name, count) {
  await expect.poll(() => folder.lines(name).length).toBe(count);
  return folder.lines(name).map(Number);
}

export async function expectGone(pids) {
  expect(pids.length).toBeGreaterThan(0);
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
}

/** The live processes that have this entry in their environment, and such a command line. */
export function processesWith(entry, command = /^/) {
  const found = process.platform === 'linux' ? askProc(entry) : askPs(entry);
  return found.filter(({ line }) => command.test(line)).map(({ pid }) => pid);
}

/** A zombie has no environment, so none is found. */
function askProc(entry) {
  return readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .flatMap((pid) => {
      try {
        if (isAboutToExec(pid) || !words(pid, 'environ').includes(entry)) return [];
        return [{ pid, line: words(pid, 'cmdline').join(' ') }];
      } catch {
        // It has ended, or is another user's.
        return [];
      }
    });
}

/** Both files are empty for a moment in an `exec`, when the process would pass for gone. */
function words(pid, file) {
  const read = () => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  const afterExec = () => {
    while (isInExec(statOf(pid)));
    return read();
  };
  return (read() || afterExec()).split('\0');
}

function statOf(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { flags: +fields[6], memory: +fields[20], startOfCode: +fields[23] };
}

const isInExec = ({ memory, startOfCode }) => memory > 0 && startOfCode === 0;

const FORKED_WITHOUT_EXEC = 0x40;

/** As Node starts a program, a copy of it with the same command line exists for a moment. */
function isAboutToExec(pid) {
  const { flags } = statOf(pid);
  return flags & FORKED_WITHOUT_EXEC && readlinkSync(`/proc/${pid}/exe`) === process.execPath;
}

/** With `e`, ps prints the environment after the arguments. macOS hides that of its own programs. */
function askPs(entry) {
  const list = (flags) => {
    const options = { encoding: 'utf8', maxBuffer: Infinity };
    const { stdout } = spawnSync('ps', [flags, '-o', 'pid=', '-o', 'command='], options);
    return Array.from(stdout.matchAll(/^ *(\d+) (.*)$/gm), ([, pid, line]) => ({
      pid: Number(pid),
      line: `${line} `,
    }));
  };
  const pids = list('axeww')
    .filter(({ line }) => line.includes(` ${entry} `))
    .map(({ pid }) => pid);
  return list('axww').filter(({ pid }) => pids.includes(pid));
}

export function kill(pid, signal = 'SIGKILL') {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself.
  }
}
