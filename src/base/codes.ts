/** Stable names for each reason that something fails or is skipped. docs/codes.md explains them. */
export const CODES = [
  'CONFIG_INVALID',
  'CONFIG_SUSPECT',
  'GIT_NOT_ALLOWED',
  'WORKSPACE_UNTRUSTED',
  'SETTING_INVALID',
  'LISTENER_FAILED',
  'WATCH_INTERRUPTED',
  'EVENT_DROPPED',
  'HOOK_FAILED',
  'HOOK_TIMEOUT',
  'HOOK_RETRY',
  'HOOK_DISABLED',
  'HOOK_HELD',
  'HOOK_ARRIVED',
  'HOOK_SKIPPED',
  'NO_FILES',
  'HOOK_NOT_FOUND',
  'HOOK_BUSY',
  'HOOK_KILLS_ENGINE',
  'RUN_SUPERSEDED',
  'RUN_CANCELLED',
  'QUEUE_FULL',
  'HOST_STOPPED',
  'NO_RUNNER',
  'RUNNER_UNGUARDED',
  'RUNNER_UNAVAILABLE',
  'RUNNER_LOGIN',
  'RUNNER_FAILED',
  'NO_CONSENT',
  'TOOL_REFUSED',
  'TOO_MANY_STEPS',
  'SECRET_RESTORED',
  'RATE_LIMITED',
  'RUN_RECURSIVE',
  'LOOP_BROKEN',
  'OUTPUT_FAILED',
  'ANSWER_INVALID',
  'ANSWER_UNSUPPORTED',
  'STOP_LIMIT',
  'NOT_CONNECTED',
  'INSTALL_FAILED',
  'VARIABLE_MISSING',
  'VALUE_NOT_LITERAL',
  'PROMPT_TOO_LARGE',
  'TEXT_WITHHELD',
  'PROMPT_CUT',
  'MODULE_LATE_ERROR',
  'GIT_FAILED',
  'CHECKOUT_FAILED',
  'ASIDE_FAILED',
  'WORK_PUT_BACK',
  'CANNOT_UNDO',
  'EDIT_CLASHED',
  'ENGINE_DIED',
  'ENGINE_REPLACED',
  'ENGINE_UNAVAILABLE',
  'HISTORY_FAILED',
  'USAGE',
] as const;

export type Code = (typeof CODES)[number];

/** An expected failure, whose message names the cause and the remedy. */
export class CodedError extends Error {
  constructor(
    readonly code: Code,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these codes. */
export function hasErrno(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** Why something failed or was skipped. */
export interface Cause {
  code: Code;
  reason: string;
}

/** `code` is for an error that has none of its own. */
export function causeOf(error: unknown, code: Code): Cause {
  return { code: error instanceof CodedError ? error.code : code, reason: messageOf(error) };
}

export function errorOf({ code, reason }: Cause): CodedError {
  return new CodedError(code, reason);
}
