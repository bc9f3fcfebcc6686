// One commit at a time may have a worktree's work aside. A lock that is taken over after a timeout
// would not do: to take over from a living engine puts unstaged work under its fixers.
import { randomBytes, randomInt } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { hasErrno } from '../../base/codes';
import { namesIn } from '../../base/file-stats';
import { shortHash } from '../../base/paths';
import { hasEnded, ownTag } from '../../base/process-tag';
import { unlessThrown } from '../../base/unless-thrown';

const CLAIM = /^claim_(\w+)_([\d.]+)_\w+$/;
const BEAT_MS = 250;
/** For a holder that cannot be told by its process id, as one in another container. */
const SILENT_MS = 30_000;

/**
 * Each contender writes a claim of its own and then looks for others, so that of two at least one
 * sees the other and steps back. No name is used twice, so anyone may remove a dead process's claim.
 */
export class Turn {
  /** Names this turn, in its claim and in its gates' environment. */
  readonly id = `claim_${processSpace()}_${ownTag()}_${randomBytes(6).toString('hex')}`;
  private readonly claim: string;
  private stopBeating: (() => void) | undefined;

  constructor(private readonly store: string) {
    this.claim = join(store, this.id);
  }

  /** Whether it was taken, and another process has since held this one for dead. */
  get isLost(): boolean {
    return this.stopBeating !== undefined && !existsSync(this.claim);
  }

  /** The ids of the living others that have a claim. */
  rivals(): string[] {
    return namesIn(this.store).filter((name) => {
      if (name === this.id || !CLAIM.test(name)) return false;
      if (isAlive(this.store, name)) return true;
      rmSync(join(this.store, name), { force: true });
      return false;
    });
  }

  tryToTake(): boolean {
    if (this.rivals().length > 0) return false;
    try {
      mkdirSync(this.store, { recursive: true });
      writeFileSync(this.claim, '');
    } catch (error) {
      // The holder before has just removed the empty folder.
      if (hasErrno(error, 'ENOENT') && existsSync(dirname(dirname(this.store)))) return false;
      throw error;
    }
    const isAlone = this.rivals().length === 0;
    if (isAlone) this.stopBeating = keepTouching(this.claim);
    else rmSync(this.claim, { force: true });
    return isAlone;
  }

  async take(signal: AbortSignal): Promise<void> {
    while (!this.tryToTake()) {
      await delay(randomInt(10, 50));
      signal.throwIfAborted();
    }
  }

  release(): void {
    this.stopBeating?.();
    try {
      rmSync(this.claim, { force: true });
      rmdirSync(this.store);
      rmdirSync(dirname(this.store));
    } catch {
      // They hold another claim, or someone's work.
    }
  }
}

/** Until the result is called, the file's time tells others when this process last lived. */
export function keepTouching(path: string): () => void {
  const touch = (): void => unlessThrown(() => utimesSync(path, new Date(), new Date()));
  const timer = setInterval(touch, BEAT_MS).unref();
  return () => clearInterval(timer);
}

function isAlive(store: string, claim: string): boolean {
  const [, space, tag = ''] = CLAIM.exec(claim) ?? [];
  if (space === processSpace()) {
    if (hasEnded(tag)) return false;
    // With its start time in the tag, it cannot be a later process that has the same id.
    if (tag.includes('.')) return true;
  }
  const beat = statSync(join(store, claim), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Date.now() - beat < SILENT_MS;
}

/** The same for processes that can see each other's ids. */
function processSpace(): string {
  return shortHash(hostname() + (unlessThrown(() => readlinkSync('/proc/self/ns/pid')) ?? ''));
}
