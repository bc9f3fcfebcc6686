import { cpSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { statOf, statOfTarget } from '../src/base/file-stats';
import { isInside, realPath } from '../src/base/paths';
import { outOfCheckout, type Checkout } from '../src/model/runs/checkout';

/**
 * Copies a gate's script that the pushed commit lacks into the checkout, with its folder if that is missing
 * too. Where the person keeps it, a script that finds the project by its own path would judge their tree.
 */
export function bringScript(checkout: Checkout, script: string): void {
  const isOurs = isInside(checkout.copy, realPath(script));
  if (!isOurs || statOf(script) || !statOfTarget(outOfCheckout(checkout, script))?.isFile()) return;
  const missing = existsSync(dirname(script)) ? script : dirname(script);
  cpSync(realPath(outOfCheckout(checkout, missing)), missing, { recursive: true });
}
