import { hasErrno } from './codes';
import { unlessThrown } from './unless-thrown';

/** A holder renews its lock each second. One that is not renewed for this long is taken over. */
const STALE_MS = 4000;
const RETRY_MS = 50;

/**
 * Takes the lock beside `path` and returns what releases it, or undefined if another process has it.
 * Our locks only spare double work, so where none can be made the caller goes on without.
 */
export async function tryLock(path: string): Promise<(() => void) | undefined> {
  // It hooks the process's signals as it loads, which only those who lock should pay for.
  const { lockSync } = await import('proper-lockfile');
  const ignore = (): void => undefined;
  try {
    const options = { realpath: false, stale: STALE_MS, update: 1000, onCompromised: ignore };
    const release = lockSync(path, options);
    // It may have been taken over while this process was stalled.
    return () => unlessThrown(release);
  } catch (error) {
    return hasErrno(error, 'ELOCKED') ? undefined : ignore;
  }
}

/** As `tryLock`, for a lock that is held for moments. */
export async function waitForLock(path: string): Promise<() => void> {
  for (;;) {
    const release = await tryLock(path);
    if (release) return release;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
