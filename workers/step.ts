import type { Cause } from '../src/base/codes';
import type { Link } from '../src/base/rpc';
import type { AttemptPlan, EngineSide } from '../src/model/contracts/engine-worker';
import type { HookEvent } from '../src/model/events/event';
import type { Access, ShellName } from '../src/model/hooks/actions';
import type { Redactor } from '../src/redaction/redactor';
import type { OutputCollector } from './output';
import type { ProcessOptions } from './process/process-options';
import type { Preview } from './runners/preview';
import type { Variables } from './variables';

/** What it takes to run a program or a module. */
export interface StepRun {
  plan: AttemptPlan;
  /** The one that a command names. */
  shell?: ShellName;
  event: HookEvent;
  /** The event as a script or a module is handed it. */
  handed: object;
  variables: Variables;
  processOptions: ProcessOptions;
  output: OutputCollector;
  redactor: Redactor;
  engine: Link<EngineSide>;
  signal: AbortSignal;
  mayWrite: EngineSide['mayWrite'];
}

/** What a prompt's runner gets. */
export interface PromptRun extends StepRun {
  access: Access;
  /** Just before the prompt was rendered. */
  startedAt: number;
  preview: Preview;
  /**
   * A JSON Schema for the answer. A runner with structured output asks for it, and gives the answer as
   * JSON text. No runner guarantees it, so the prompt must ask too, and the answer must be checked.
   */
  schema?: object;
}

/** For code that may change any file without saying which. */
export async function mayWriteDuring<T>({ mayWrite }: StepRun, work: () => Promise<T>): Promise<T> {
  mayWrite(true, Date.now());
  try {
    return await work();
  } finally {
    mayWrite(false, Date.now());
  }
}

/** An expected way for a step not to succeed. */
export class StepFailure extends Error {
  constructor(
    message: string,
    readonly details: {
      code?: Cause['code'];
      isPermanent?: boolean;
      isSkip?: boolean;
      retryAfterMs?: number;
    } = {},
  ) {
    super(message);
  }
}
