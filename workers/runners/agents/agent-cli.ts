import type { Access } from '../../../src/model/hooks/actions';
import type { ReportedUsage } from '../../../src/model/runs/usage';
import type { ProcessOptions } from '../../process/process-options';
import type { Meter } from '../meter';
import type { Preview } from '../preview';

/** What an agent's stream of events has said so far. */
export interface Transcript {
  answer?: string;
  /** For an agent whose answer can span several replies: the texts that are finished, and the one under way. */
  readonly said: { before: string[]; now: string };
  /** It has reported the end of its turn. An agent that is stopped may well exit with 0. */
  hasEnded: boolean;
  error?: string;
  readonly meter: Meter;
  preview: Pick<Preview, 'say' | 'sayWhole'>;
  /** It is past the hooks on the start of a session, so it has called us if it ever will. */
  begun(): void;
  /** `isFinal` when waiting for the agent's own retries would be of no use. */
  loginFailed(message: string, isFinal?: boolean): void;
  toolStarted(id: string | undefined, tool: string, editedFiles?: (string | undefined)[]): void;
  toolEnded(id: string | undefined, result: 'done' | 'failed' | 'refused'): void;
}

export interface AgentProgram {
  path: string;
  /** The user's flags. */
  args: string[];
  processOptions: ProcessOptions;
  signal: AbortSignal;
}

/** An agent does not load our installed entries, or loads them and waits for its user's approval. */
export type Skipping = 'unread' | 'unapproved';

/** How to run one agent headless. No flag here may bypass its own safety or trust checks. */
export interface AgentCli {
  /** The prompt goes on stdin, and JSON lines come on stdout. `extra` are the user's flags. */
  arguments(access: Access, extra: string[]): string[];
  env?: NodeJS.ProcessEnv;
  /** For an agent that makes no trust check when headless: the flags that stand in for a failed one. */
  flagsIfUntrusted?(options: ProcessOptions): Promise<string[] | undefined>;
  whySkips?(program: AgentProgram): Promise<Skipping | undefined>;
  read(event: unknown, transcript: Transcript): void;
  /** Set if a flag gives it a JSON Schema for its answer, as text or as the path of a file. */
  schemaFlag?: { name: string; takes: 'text' | 'file' };
  /** Set if its events do not say what it used, and a flag has it write that to a JSON file. */
  usageFile?: { flag: string; read(report: unknown): ReportedUsage | undefined };
  /** The refused tools that it names on stderr alone. */
  refusedIn?(stderr: string): string[];
  /** For when it exits with an error and no event. */
  classify?(exitCode: number | null, stderr: string): 'login' | 'untrusted' | undefined;
  remedies: { login: string; allow: string; untrusted?: string; hooksOff: string };
}
