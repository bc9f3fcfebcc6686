import { resolve } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { parseJson } from '../../../src/base/json';
import { LIMITS } from '../../../src/base/limits';
import type { OutputCollector, OutputStream } from '../../output';
import type { Exit } from '../../process/run-process';
import type { PromptRun } from '../../step';
import type { Preview } from '../preview';
import type { Meter } from '../meter';
import type { AgentCli, Transcript } from './agent-cli';
import { UnnamedWrites } from './unnamed-writes';

export interface EndedTurn {
  turn: Turn;
  exit: Exit;
}

/** Follows one agent's stdout. Only what the result needs is kept. */
export class Turn implements Transcript, OutputStream {
  answer: string | undefined;
  readonly said: Transcript['said'] = { before: [], now: '' };
  hasEnded = false;
  error: string | undefined;
  loginError: string | undefined;
  hasChangedFiles = false;
  hasEvents = false;
  readonly refusedTools = new Set<string>();
  readonly preview: Preview;
  /** The agent's stderr, and the lines of its stdout that are not JSON. */
  readonly errors: OutputCollector;
  readonly unnamed: UnnamedWrites;
  private readonly other: OutputStream;
  private readonly controller = new AbortController();
  /** Aborted when there is no point in letting the agent go on. */
  readonly hopeless = this.controller.signal;
  private readonly open = new Map<string | undefined, { tool: string; files: string[] }>();
  private readonly decoder = new StringDecoder('utf8');
  /** Undefined while a line that is too long is being passed over. */
  private line: string | undefined = '';

  constructor(
    private readonly cli: AgentCli,
    private readonly cwd: string,
    readonly meter: Meter,
    private readonly run: PromptRun,
    readonly begun: () => void,
  ) {
    this.preview = run.preview;
    this.errors = run.output.sibling();
    this.other = this.errors.open();
    this.unnamed = new UnnamedWrites(run.mayWrite);
  }

  write(chunk: string | Uint8Array): void {
    const parts = (typeof chunk === 'string' ? chunk : this.decoder.write(chunk)).split('\n');
    for (const [index, part] of parts.entries()) {
      if (index > 0) this.endLine();
      const isKept = this.line !== undefined && this.line.length < LIMITS.eventBytes;
      this.line = isKept ? `${this.line ?? ''}${part}` : undefined;
    }
  }

  end(): void {
    this.endLine();
    this.other.end();
  }

  loginFailed(message: string, isFinal = false): void {
    this.loginError = message;
    if (isFinal) this.controller.abort();
  }

  toolStarted(
    id: string | undefined,
    tool: string,
    editedFiles: (string | undefined)[] = [],
  ): void {
    const files = editedFiles.flatMap((file) => (file ? resolve(this.cwd, file) : []));
    const earlier = this.open.get(id);
    if (!earlier) this.preview.using(tool);
    if (!earlier && files.length === 0) this.unnamed.started(id, tool);
    this.open.set(id, {
      tool: earlier?.tool ?? tool,
      files: [...(earlier?.files ?? []), ...files],
    });
    for (const file of files) this.run.engine.tell('editing', file, 'begun');
  }

  toolEnded(id: string | undefined, result: 'done' | 'failed' | 'refused'): void {
    const { tool = 'a tool', files = [] } = this.open.get(id) ?? {};
    this.open.delete(id);
    this.unnamed.ended(id);
    if (result === 'refused') this.refusedTools.add(tool);
    if (result === 'done' && files.length > 0) this.hasChangedFiles = true;
    for (const file of files)
      this.run.engine.tell('editing', file, result === 'done' ? 'changed' : 'failed');
  }

  private endLine(): void {
    const { line } = this;
    this.line = '';
    if (!line) return;
    const event = parseJson(line);
    if (event === undefined) this.other.write(`${line}\n`);
    else this.cli.read(event, this);
    this.hasEvents ||= event !== undefined;
    const { answer = '', said } = this;
    if (Math.max(answer.length, said.now.length) > LIMITS.eventBytes) {
      this.error = 'Its answer is over 16 MB.';
      this.controller.abort();
    }
  }
}
