import * as vscode from 'vscode';
import type { Cause } from '../../base/codes';
import { Emitter } from '../../base/emitter';
import { serialTask } from '../../base/serial-task';
import { SWITCHED_OFF } from '../../host/loading/hook-set';
import type { EngineQuestions, LoadedHooks } from '../../host/roles';
import type { IdleHook } from '../../model/contracts/engine-questions';
import type { Hook } from '../../model/hooks/hook';
import { runnersOf } from '../../model/hooks/runners';
import { isGateTrigger } from '../../model/triggers';
import { throttled } from '../throttle';
import { Failures, type Failure } from './failures';
import type { RunStore } from './run-store';

const CHECK_FILES_MS = 1000;

/** What is lastingly wrong with the hooks that are switched on, for the Hooks view and the status bar. */
export class HookStates {
  private readonly changes = new Emitter<void>();
  /** Also fires whenever the store does. */
  readonly onDidChange = this.changes.event;
  /** By hook key, why a prompt of it has no runner. */
  readonly runnerless = new Map<string, Cause>();
  /** By hook key. */
  idle = new Map<string, IdleHook>();
  private readonly failures = new Failures();
  private readonly checkConnections = serialTask(() => this.askForIdle());
  private readonly checkFiles = throttled(CHECK_FILES_MS, () => {
    void this.failures.forgetMissingFiles().then((isAny) => isAny && this.changes.fire());
  });

  constructor(
    private readonly host: LoadedHooks & EngineQuestions,
    store: RunStore,
    { subscriptions }: vscode.ExtensionContext,
  ) {
    const { workspace } = vscode;
    subscriptions.push(
      this.checkFiles,
      store.onDidChange(() => this.changes.fire()),
      store.onDidAdd((runs) => {
        this.failures.add(runs);
        this.checkFiles.request();
      }),
      host.onDidLoad(() => {
        this.findRunnerless();
        void this.checkConnections();
      }),
      workspace.onDidDeleteFiles(this.checkFiles.request),
      workspace.onDidRenameFiles(this.checkFiles.request),
    );
  }

  /** How many hooks are failing. */
  get failing(): number {
    const keys = new Set(this.failures.keys);
    return keys.size === 0 ? 0 : this.active().filter(({ key }) => keys.has(key)).length;
  }

  /** How many gates the person or an agent's settings have switched off, or lack their script. */
  get gatesOff(): number {
    const { switchedOff } = this.host.config;
    const isOff = ({ key }: Hook): boolean =>
      switchedOff.get(key) === SWITCHED_OFF || 'reason' in (this.idle.get(key) ?? {});
    return this.host.loadedHooks.filter((hook) => !hook.background && isOff(hook)).length;
  }

  failureOf(key: string): Failure | undefined {
    return this.failures.of(key);
  }

  /** For what changes outside the editor, such as by an `install` in a terminal. */
  readonly lookAgain = (): void => {
    this.checkFiles.request();
    void this.checkConnections();
  };

  private active(): Hook[] {
    const { switchedOff } = this.host.config;
    return this.host.loadedHooks.filter(({ key }) => !switchedOff.has(key));
  }

  private findRunnerless(): void {
    this.runnerless.clear();
    for (const hook of this.active()) {
      const cause = runnersOf(hook, this.host.config).find((runner) => runner && 'code' in runner);
      if (cause && 'code' in cause) this.runnerless.set(hook.key, cause);
    }
  }

  private async askForIdle(): Promise<void> {
    const { host } = this;
    const isCalled =
      host.status().isTrusted && this.active().some(({ trigger }) => isGateTrigger(trigger));
    if (!isCalled && this.idle.size === 0) return;
    this.idle = isCalled
      ? await host.ask('idleHooks', host.config).catch(() => this.idle)
      : new Map<string, IdleHook>();
    this.changes.fire();
  }
}
