// Preloaded into each client, host, engine and worker. It tells the steps of a call from the messages
// that pass through Node, so the product needs no switch for tests.
import fs from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { actorOf, armedFile, FOLDER_VARIABLE, HARMS, workerFile, type Step } from './fault';

type Method = (this: unknown, ...args: unknown[]) => unknown;

const folder = process.env[FOLDER_VARIABLE] ?? '';
const actor = isMainThread ? actorOf(process.argv[1] ?? '') : 'worker';
/** The product gives modules a stand-in for this. */
const exit = process.exit.bind(process);

function reach(step: Step): void {
  const reached = join(folder, `reached-${process.pid}`);
  if (!actor || !claim(armedFile(step, actor), reached)) return;
  while (fs.existsSync(reached)) {
    if (actor === 'worker') takeHarm();
    pause(2);
  }
}

function claim(name: string, to: string): boolean {
  try {
    fs.renameSync(join(folder, name), to);
    return true;
  } catch {
    return false;
  }
}

function takeHarm(): void {
  const harm = HARMS.find((each) => claim(workerFile(each), join(folder, 'harmed')));
  if (harm === 'kill') exit(1);
  if (harm === 'freeze') pause(Infinity);
  if (harm === 'starve') for (const heap = []; ;) heap.push(Array<number>(100_000).fill(0.5));
}

function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Stops at `step` when the method is called with arguments that `is` accepts. */
function tap(
  owner: object,
  name: string,
  when: 'before' | 'after',
  step: Step,
  is: (...args: unknown[]) => boolean,
): void {
  const methods = owner as Record<string, Method>;
  const original = methods[name];
  methods[name] = function (...args) {
    if (when === 'before' && is(...args)) reach(step);
    const result = original?.apply(this, args);
    if (when === 'after' && is(...args)) reach(step);
    return result;
  };
}

const says = (type: string) => (chunk: unknown) => String(chunk).startsWith(`{"type":"${type}"`);

if (actor === 'client') {
  tap(process.stdout, 'write', 'before', 'printing', () => true);
} else if (actor === 'host') {
  tap(Socket.prototype, 'write', 'before', 'asked', says('alive'));
} else if (actor === 'engine') {
  // The engine's first word on a call comes before any hook runs.
  tap(Socket.prototype, 'write', 'before', 'sent', says('alive'));
  tap(Socket.prototype, 'write', 'after', 'taken', says('alive'));
  for (const type of ['answers', 'exit'])
    tap(Socket.prototype, 'write', 'before', 'decided', says(type));
} else if (actor === 'worker') {
  Object.assign(globalThis, { reach });
  setInterval(takeHarm, 50).unref();
}
reach('start');
