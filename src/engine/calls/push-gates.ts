// A push's gates judge each commit that it puts at the tip of a ref, whatever the work tree holds.
import { statOf, versionOf } from '../../base/file-stats';
import { spelledAsIn } from '../../base/paths';
import { pushedFiles } from '../../git/push';
import { withPrivateCheckout } from '../../git/pushed/private-checkout';
import { commitShownIn, tipsOf, type Tip } from '../../git/pushed/tips';
import type { HookAnswer } from '../../model/answers/answer';
import { joinContext } from '../../model/answers/join-context';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { GitPrePushHookInput } from '../../model/events/workspace-inputs';
import type { Checkout } from '../../model/runs/checkout';
import { worktreeOf } from '../matching/event-paths';
import { objects } from './commit-gates';

type PushEvent = GitPrePushHookInput;

export interface PushCall {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  liveFolder: string;
  /** Whether a gate that can look at files would run on this event. */
  needsTree(event: PushEvent): boolean;
  /** Runs the gates on a commit, in the work tree unless it is given a checkout. */
  chain(
    event: PushEvent,
    env: NodeJS.ProcessEnv,
    on?: { commit: string; checkout?: Checkout },
  ): Promise<HookAnswer>;
}

export async function judgePush(event: PushEvent, call: PushCall): Promise<HookAnswer> {
  const { env, signal } = call;
  if (!call.needsTree(event)) return call.chain(event, env);
  const shownNow = (): Promise<string | undefined> =>
    commitShownIn(event.repository_root, { env, signal });
  const [tips, first] = await Promise.all([
    tipsOf(event.repository_root, event.refs, { env, signal }),
    shownNow(),
  ]);
  if (tips.length === 0) return call.chain(event, env);

  let answer: HookAnswer = {};
  for (const tip of tips) {
    const own = tips.length === 1 ? event : await withFilesOf(tip, event);
    const needsTree = call.needsTree(own);
    const versions = (): string => own.files.map((file) => versionOf(statOf(file))).join();
    const before = versions();
    let said = !needsTree || tip.commit === first ? await call.chain(own, env, tip) : undefined;
    // If the work tree changed under the gates, even for a while, their answer may not be about the commit.
    if (!said || (needsTree && (versions() !== before || (await shownNow()) !== tip.commit)))
      said = await judgeInCheckout(tip, own, call);
    answer = mergeAnswers(answer, said);
    if (objects(answer)) break;
  }
  return answer;
}

async function withFilesOf(tip: Tip, event: PushEvent): Promise<PushEvent> {
  const refs = event.refs.map((ref) =>
    tip.refs.includes(ref) ? ref : { ...ref, local_hash: null },
  );
  const files = await pushedFiles(event.repository_root, { ...event, refs });
  const folder = event.context.workspaceFolder;
  return { ...event, files: files.map((file) => spelledAsIn(folder, file)) };
}

function judgeInCheckout(tip: Tip, event: PushEvent, call: PushCall): Promise<HookAnswer> {
  const { commit, refs } = tip;
  const names = refs.map(({ local_ref }) => local_ref ?? '');
  const pushed = names.map((name) => /^refs\/heads\/(.+)/.exec(name)?.[1]).find(Boolean);
  const plan = {
    ...call,
    commit,
    root: event.repository_root,
    folder: worktreeOf(event) ?? event.context.workspaceFolder,
    // A script that guards a branch asks git for its name.
    branch: pushed ?? (event.branch === 'HEAD' ? undefined : event.branch || undefined),
  };
  return withPrivateCheckout(plan, async (checkout, env) => {
    const said = await call.chain(event, env, { commit, checkout });
    // The checkout is gone by the time that the person reads this.
    const [reason, systemMessage] = [said.reason, said.systemMessage].map((text) =>
      text?.replaceAll(checkout.copy, () => checkout.original.replace(/[\\/]$/, '')),
    );
    const note = `The gates judged what is pushed, ${names[0]} at ${commit.slice(0, 12)}, and not your working tree.`;
    return { ...said, systemMessage, reason: objects(said) ? joinContext(reason, note) : reason };
  });
}
