import { randomUUID } from 'node:crypto';
import { causeOf, errorOf, type Cause } from '../../base/codes';
import { LinkClosed, type Link } from '../../base/rpc';
import { engineLost, requireAnswer } from '../../gates/decide';
import { answerWithoutGates, missingIn } from '../../gates/failure-policy';
import { policiesOf } from '../../gates/policies';
import { storeRefusal } from '../../gates/store-refusal';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { CallResult, GateApi, GatePolicies } from '../../model/contracts/gate-calls';
import type { EngineApi } from '../../model/contracts/host-engine';
import type { EventSource } from '../../model/events/base';
import { foldersOf } from '../../model/hooks/scope';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { RunRecord } from '../../model/runs/record';
import { gistOfCall, refusalRecord } from '../../model/runs/refusal';
import { isCalledTrigger, type Trigger } from '../../model/triggers';
import type { Supervisor } from '../supervision/supervisor';

interface GatekeeperPorts {
  config(): EngineConfig;
  /** Resolves once the hook files are in force as they are now. Rejects if the host has stopped. */
  refresh(): Promise<void>;
  engine: Supervisor;
  refused(record: RunRecord): void;
  log(entry: LogEntry): void;
}

/** Finds each call an engine that has the hook files as they are now, or says why there is none. */
export class Gatekeeper {
  constructor(
    private readonly source: EventSource,
    private readonly ports: GatekeeperPorts,
  ) {}

  /** For a client, which then brings its call to the engine itself. */
  async findEngine(folder: string, signal: AbortSignal): Promise<{ address: string } | Cause> {
    const { ports } = this;
    try {
      await ports.refresh();
      const ask = (link: Link<EngineApi>): Promise<string> => link.call('addressFor', folder);
      return { address: await ports.engine.forCaller(ask, signal) };
    } catch (error) {
      return causeOf(error, 'ENGINE_UNAVAILABLE');
    }
  }

  /** For a call from this process. It rejects with the cause if the gates cannot answer. */
  async ask(
    { folder, trigger, only }: { folder: string; trigger: Trigger; only?: string },
    call: Parameters<GateApi['decide']>[1],
    signal = new AbortController().signal,
  ): Promise<CallResult> {
    const { ports, source } = this;
    const origin = { uuid: randomUUID(), folder, source, arrivedAt: Date.now(), only };
    let taken: Promise<unknown> | undefined;
    const lost = (): Cause => {
      const gate = ports.engine.runs.find((run) => run.isGate && run.event.uuid === origin.uuid);
      return engineLost('closed', gate?.hook.id);
    };
    const askEngine = async (link: Link<EngineApi>, stopped: AbortSignal): Promise<CallResult> => {
      // An engine that is dead already, or cannot start, leaves the call to the next.
      await link.call('ping');
      stopped.throwIfAborted();
      // Each new engine is offered the call, and gets it only if the last one left it alone.
      if (await taken) throw errorOf(lost());
      const abandon = (): void =>
        link.tell('abandon', origin.uuid, causeOf(stopped.reason, 'RUN_CANCELLED'));
      stopped.addEventListener('abort', abandon);
      const result = await (taken = link.call('decide', origin, call).catch(lost));
      if (!result) throw new LinkClosed();
      if ('code' in result) throw errorOf(result);
      return result;
    };
    try {
      return await requireAnswer(async (stopped) => {
        await ports.refresh();
        if (!this.hasCalledHooks()) return { answer: {}, runIds: [] };
        const result = ports.engine.forCaller((link) => askEngine(link, stopped), stopped);
        return result.finally(() => taken);
      }, signal);
    } catch (error) {
      if (signal.aborted) throw error;
      const cause = causeOf(error, 'ENGINE_UNAVAILABLE');
      const message = `The gates of a ${trigger} could not be asked. ${cause.reason}`;
      ports.log(logEntry('error', message, { code: cause.code }));
      const { decision } = answerWithoutGates(trigger, this.policiesOn(folder, trigger), cause);
      if (decision === 'block' && only === undefined && 'fields' in call) {
        // Any gate that had begun gets a record of its own, with the same `event`.
        const gist = { trigger, event: origin.uuid, ...gistOfCall(call.fields), source };
        const record = refusalRecord({ ...gist, workspaceFolder: folder }, cause);
        await storeRefusal(ports.config().stateRoot, record);
        ports.refused(record);
      }
      throw error;
    }
  }

  /** What it means if the folder's gates on this trigger cannot be asked. */
  policiesOn(folder: string, trigger: Trigger | undefined): GatePolicies[] {
    const { files, folders, switchedOff, missingGates } = this.ports.config();
    const hooks = files
      .flatMap((file) => file.hooks.filter((hook) => hook.trigger === trigger))
      .filter((hook) => !switchedOff.has(hook.key) && foldersOf(hook, folders).includes(folder));
    return [policiesOf(hooks), ...missingIn(folder, missingGates).map((file) => file.policies)];
  }

  /** An event with no hook of its own still counts in its session, for those on other triggers. */
  private hasCalledHooks(): boolean {
    const { files, missingGates } = this.ports.config();
    return (
      missingGates.length > 0 ||
      files.some(({ hooks }) => hooks.some(({ trigger }) => isCalledTrigger(trigger)))
    );
  }
}
