import { onTestFinished } from 'vitest';

/** For one test. Code that reads the platform as it is loaded is not affected. */
export function pretendPlatform(value) {
  const real = process.platform;
  Object.defineProperty(process, 'platform', { value });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: real }));
}
