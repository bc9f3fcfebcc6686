import { join, relative } from 'node:path';
import { isInside } from '../../base/paths';

/** A private checkout of a pushed commit. The folder `copy` stands in for `original`, which holds the work tree. */
export interface Checkout {
  original: string;
  copy: string;
}

export function intoCheckout({ original, copy }: Checkout, path: string): string {
  // The state folder, and so the copy, can lie below the original.
  const moves = isInside(original, path) && !isInside(copy, path);
  return moves ? join(copy, relative(original, path)) : path;
}

export function outOfCheckout({ original, copy }: Checkout, path: string): string {
  return isInside(copy, path) ? join(original, relative(copy, path)) : path;
}
