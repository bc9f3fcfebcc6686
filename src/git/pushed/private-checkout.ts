// Shows a push's gates a commit that the work tree does not hold. The work tree is only read.
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { CodedError, messageOf } from '../../base/codes';
import { namesIn } from '../../base/file-stats';
import { LIMITS } from '../../base/limits';
import { isInside, realPath } from '../../base/paths';
import { hasEnded, ownTag } from '../../base/process-tag';
import { intoCheckout, type Checkout } from '../../model/runs/checkout';
import { gitNames, type GitOptions } from '../git';
import { envForCheckout } from './checkout-env';
import { copyRepository } from './repository-copy';
import { link, StandIns } from './stand-ins';

const PREFIX = 'agent-hooks-push-';
const MAX_NEIGHBOURS = 1000;

interface CheckoutPlan {
  root: string;
  /** The workspace folder, which may lie below `root` or above it. */
  folder: string;
  commit: string;
  branch?: string;
  /** The host's, which is removed with it, or by the next one if it is killed. */
  liveFolder: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** Makes the checkout, and removes it once `use` has ended. */
export async function withPrivateCheckout<Result>(
  plan: CheckoutPlan,
  use: (checkout: Checkout, env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  const explain = (error: unknown): never => {
    plan.signal.throwIfAborted();
    throw new CodedError(
      'CHECKOUT_FAILED',
      `The pushed commit ${plan.commit.slice(0, 12)} could not be checked out for the gates. ${messageOf(error)}\nRemove the cause, or push it from a clean checkout of that commit.`,
    );
  };
  const copy = await newFolder(plan.liveFolder).catch(explain);
  try {
    const checkout = { original: topAround(plan), copy };
    return await use(checkout, await fill(checkout, plan).catch(explain));
  } finally {
    await remove(copy);
  }
}

/** Not in the git folder, since tools pass over every path that has `.git` in it. */
async function newFolder(liveFolder: string): Promise<string> {
  for (const parent of [liveFolder, tmpdir()]) {
    const isLeftOver = (name: string): boolean =>
      name.startsWith(PREFIX) && hasEnded(name.slice(PREFIX.length).split('-', 1).join());
    for (const name of namesIn(parent).filter(isLeftOver)) await remove(join(parent, name));
  }
  const name = `${PREFIX}${ownTag()}-`;
  const made = await mkdir(liveFolder, { recursive: true, mode: 0o700 })
    .then(() => mkdtemp(join(liveFolder, name)))
    // An agent's sandbox may let us write only to the temporary folder.
    .catch(() => mkdtemp(join(tmpdir(), name)));
  return realPath(made);
}

/** It removes a link, and never what that leads to. Whatever stays is tried again after this process. */
function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined);
}

/** The folder that is mirrored: a gate may reach `../shared`, its workspace folder, or packages higher up. */
function topAround({ root, folder }: CheckoutPlan): string {
  let top = dirname(root);
  for (let at = top; at !== dirname(at); at = dirname(at))
    if (at === folder || existsSync(join(at, 'node_modules'))) top = at;
  return top;
}

/** Resolves with the environment for the gates. */
async function fill(checkout: Checkout, plan: CheckoutPlan): Promise<NodeJS.ProcessEnv> {
  const { root, folder, commit, branch, env, signal } = plan;
  const options = { env, signal, timeoutMs: LIMITS.gateMs };
  const copy = intoCheckout(checkout, root);
  await mkdir(copy, { recursive: true });
  const repositories = await copyRepository({ root, copy, commit, branch }, options);
  const lists = await Promise.all(repositories.map((it) => ignoredIn(it.root, options)));
  const ignored = lists.flat().filter((path) => !isInside(realPath(path), checkout.copy));

  const standIns = new StandIns(root, copy, signal);
  if (isInside(root, folder)) {
    await mkdir(intoCheckout(checkout, folder), { recursive: true });
    // The gates' own scripts and settings need not be committed.
    for (const name of ['.kiro', '.kition']) await standIns.add(join(folder, name));
  }
  for (const path of ignored) await standIns.add(path);
  await linkNeighbours(checkout, root);
  return envForCheckout(env, { root, copy, ignored });
}

/** An ignored folder is listed without what is in it. */
async function ignoredIn(root: string, options: GitOptions): Promise<string[]> {
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const names = (await gitNames(root, list, options)).split('\0').filter(Boolean);
  const paths = new Set(names.map((name) => resolve(root, name)));
  return [...paths].filter((path) => !paths.has(dirname(path)));
}

async function linkNeighbours(checkout: Checkout, root: string): Promise<void> {
  for (let at = root; at !== checkout.original && at !== dirname(at); at = dirname(at)) {
    for (const name of namesIn(dirname(at)).slice(0, MAX_NEIGHBOURS)) {
      const path = join(dirname(at), name);
      // Few gates need any of them, and one that does says what it misses.
      if (path !== at) await link(path, intoCheckout(checkout, path)).catch(() => undefined);
    }
  }
}
