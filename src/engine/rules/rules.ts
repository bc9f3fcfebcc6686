import { mayChangeFiles } from '../../guards/hook-files';
import { judgeCall } from '../../guards/judge';
import type { HookAnswer } from '../../model/answers/answer';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { HookEvent } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import { gateOf } from '../../model/triggers';
import type { Redactor } from '../../redaction/redactor';
import { commandsAmong } from '../../shell/command-pattern';
import { matchCommands } from '../../shell/filters';
import { doubtOf, matchUses } from '../matching/call-filters';
import type { Catalog } from '../matching/catalog';
import { worktreeOf } from '../matching/event-paths';
import { GuardedFiles } from './guarded-files';
import { hideSecrets } from './secret-output';

export interface RuleCall {
  hook: Hook;
  event: HookEvent;
  /** Asked only by the guard that redacts. */
  redactor: () => Redactor;
  signal: AbortSignal;
}

/** Answers for the hooks that have a `decision` or a `guard`, under one configuration. */
export class Rules {
  private readonly guardedFiles: GuardedFiles;

  constructor(
    private readonly config: EngineConfig,
    private readonly catalog: Catalog,
  ) {
    this.guardedFiles = new GuardedFiles(config);
  }

  /** The hook files, with the code that their hooks run, for whoever works where this event happened. */
  hookFilesOf(event: HookEvent): string[] {
    const { workspaceFolder: folder } = event.context;
    return this.guardedFiles.in(folder, worktreeOf(event) ?? folder);
  }

  /** It changes nothing, so `explain` may ask too. The hook's filters are taken to have matched. */
  async answer({ hook, event, redactor, signal }: RuleCall): Promise<HookAnswer> {
    const { guard, except = [], reason = '' } = hook;
    if (guard === 'secret-output') {
      if (event.hook_event_name !== 'PostToolUse' || this.isExcepted(except, event)) return {};
      return hideSecrets(hook, event, redactor(), signal);
    }
    const reading = guard && this.catalog.readingOf(event);
    if (!guard) return this.objection(hook, event, reason, true);
    if (!reading) return {};
    const root = worktreeOf(event) ?? event.context.workspaceFolder;
    const hookFiles =
      guard === 'hook-files' && mayChangeFiles(reading) ? this.hookFilesOf(event) : [];
    const { stateRoot } = this.config;
    const found = await judgeCall(guard, reading, { root, except, hookFiles, stateRoot });
    if (!found) return {};
    return this.objection(hook, event, `${found.reason} ${reason}`.trim(), found.isCertain);
  }

  /** For an agent that we started. Of the hook files' own two guards, only the exceptions count. */
  async guardSecrets(
    event: HookEvent,
    redactor: () => Redactor,
    signal: AbortSignal,
  ): Promise<HookAnswer> {
    if (event.hook_event_name === 'PostToolUse') {
      const lists = this.exceptionsOf('secret-output', event);
      if (lists.every((except) => this.isExcepted(except, event))) return {};
      return hideSecrets({ id: 'secret-output' }, event, redactor(), signal);
    }
    const reading = this.catalog.readingOf(event);
    if (!reading) return {};
    const root = worktreeOf(event) ?? event.context.workspaceFolder;
    for (const except of this.exceptionsOf('secret-files', event)) {
      const place = { root, except, hookFiles: [], stateRoot: this.config.stateRoot };
      const found = await judgeCall('secret-files', reading, place);
      if (found) return { decision: 'block', reason: found.reason };
    }
    return {};
  }

  /** One list for each hook with this guard, or an empty one. A call must be excepted by them all. */
  private exceptionsOf(guard: Hook['guard'], { hook_event_name, context }: HookEvent): string[][] {
    const lists = this.catalog
      .gatesOn(hook_event_name)
      .filter((hook) => hook.guard === guard && hook.enabled)
      .filter(({ source }) => source.scope === 'global' || source.base === context.workspaceFolder)
      .map(({ except = [] }) => except);
    return lists.length > 0 ? lists : [[]];
  }

  /** What is in doubt goes to the person. Once the tool has run, nobody can be asked any more. */
  private objection(hook: Hook, event: HookEvent, reason: string, isCertain: boolean): HookAnswer {
    const isUnsure = this.catalog.callFiltersOf(hook, event).some(({ match }) => match === 'maybe');
    if (isCertain && !isUnsure) return { decision: hook.decision, ...(reason && { reason }) };
    const decision = gateOf(hook.trigger)?.block === 'refuse' ? 'ask' : 'block';
    const reading = this.catalog.readingOf(event);
    if (!isUnsure || !reading) return { decision, reason };
    const doubt = `The hook "${hook.id}" cannot tell whether it applies to this call. ${doubtOf(reading)}`;
    return { decision, reason: `${doubt} If it does: ${reason}` };
  }

  /** A path excepts only a call that does one thing, as a second command could print anything. */
  private isExcepted(except: string[], event: HookEvent): boolean {
    const reading = except.length > 0 && this.catalog.readingOf(event);
    if (!reading || reading.unreadable !== undefined) return false;
    const { commands, reads } = reading;
    if (matchCommands(commandsAmong(except), reading, 'every') === 'yes') return true;
    const isOneRead = commands.length <= 1 && reads.length > 0;
    return isOneRead && matchUses(except, 'reads', event, reading, 'every') === 'yes';
  }
}
