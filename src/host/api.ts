import type { Code } from '../base/codes';
import type { Subscribe } from '../base/emitter';
import type { HookAnswer } from '../model/answers/answer';
import type { EventFields } from '../model/events/event';
import type { Hook } from '../model/hooks/hook';
import type { UndoOptions, UndoOutcome } from '../model/runs/changes';
import type { RunRecord } from '../model/runs/record';
import type { Turn, TurnDetails, TurnFilter } from '../model/runs/turn';
import type { ListenerTarget } from './listening/listener';

/** Optional, so that a program which builds such an object need not know them. */
type OptionalKey = 'stageFixes' | 'parallel' | 'judge';

/** A hook in normal form, with its defaults filled in. */
export interface HookInfo
  extends
    Omit<
      Hook,
      'key' | 'source' | 'gateCode' | 'keptRunners' | 'concurrency' | 'onError' | OptionalKey
    >,
    Partial<Pick<Hook, OptionalKey>> {
  hookFile: string;
  scope: 'workspace' | 'global';
  /** The first prompt among its steps. */
  prompt?: string;
  concurrency: number;
  /** What a gate's failure means. Programs rely on these two values, so a warning gate has `continue`. */
  onError: 'block' | 'continue';
  /** Set for `"onError": "warn"`. */
  onlyWarns?: true;
  /** Why `enabled` is false. */
  disabledBecause?: { code: Code; reason: string };
}

export interface HostStatus {
  isTrusted: boolean;
  isEnabled: boolean;
  isPaused: boolean;
  hooks: number;
  invalidFiles: string[];
  /** How many changes wait for approval. Absent when none does. The library holds no hook. */
  held?: number;
  listeners: ListenerTarget[];
  waiting: number;
  running: number;
  poolSize: number;
  enginePid?: number;
  /** Milliseconds. Each is absent until it has happened. */
  timings: {
    /** From the start until the hook files were in force. Budget: 2,000. */
    loadMs?: number;
    /** From the start until the listeners were registered. Budget: 500. */
    listenersMs?: number;
    /** From the latest event until its runs were in the queue. Budget: 1,000. */
    enqueueMs?: number;
  };
}

/** What the library gives, and what other extensions get from `activate`. */
export interface AgentHooksApi {
  /** Fills in the base fields, enqueues the background hooks, and resolves to the gates' answer. */
  emit(event: EventFields): Promise<HookAnswer>;
  hooks(): HookInfo[];
  status(): HostStatus;
  onDidFinishRun: Subscribe<RunRecord>;
}

/** What connected agents and hooks have done to files. An `id` is a turn's or a run's, in full. */
export interface ReviewApi {
  /** Oldest first. */
  turns(filter?: TurnFilter): Promise<Turn[]>;
  turn(id: string): Promise<TurnDetails | undefined>;
  /** A redacted unified diff. */
  diff(id: string, options?: Omit<UndoOptions, 'andLater'>): Promise<string>;
  undo(id: string, options?: UndoOptions): Promise<UndoOutcome>;
  redo(id: string, options?: Omit<UndoOptions, 'doubtful'>): Promise<UndoOutcome>;
}
