import { messageOf } from '../../src/base/codes';
import { parseArguments, type ToolCall, type ToolSpec } from '../../src/model/chat';
import { brief } from '../output';
import { StepFailure, type PromptRun } from '../step';
import { Boundary } from './boundary';
import { GatedCalls } from './gated';
import { ProjectFiles } from './project-files';
import { isEditingTool, toolsFor } from './specs';
import { ToolError, ToolRefusal } from './tool-error';

const MAX_CALLS_AT_ONCE = 32;
/** Of all results together, since each later request sends them again. */
const MAX_TOTAL_LENGTH = 1024 * 1024;

/** Answers one conversation's tool calls. A call that goes wrong gets an error as its result. */
export class FileTools {
  readonly specs: ToolSpec[];
  /** Why edits were refused, for the user. */
  readonly refusals: string[] = [];
  private readonly gated: GatedCalls;
  private files: ProjectFiles | undefined;
  private totalLength = 0;

  constructor(private readonly run: PromptRun) {
    this.specs = toolsFor(run.access);
    this.gated = new GatedCalls(run);
  }

  get hasChangedFiles(): boolean {
    return this.files?.hasChangedFiles ?? false;
  }

  async answer(calls: ToolCall[]): Promise<{ id: string; text: string }[]> {
    const { redactor, signal } = this.run;
    const results = [];
    for (const [index, call] of calls.entries()) {
      signal.throwIfAborted();
      const text = await this.perform(call, index).catch((error: unknown) => {
        if (error instanceof StepFailure) throw error;
        const message = messageOf(error);
        const isRefusedEdit = error instanceof ToolRefusal && isEditingTool(call.name);
        if (isRefusedEdit)
          this.refusals.push(`${call.name} was refused: ${brief(message, redactor)}`);
        return `Error: ${message}`;
      });
      this.totalLength += text.length;
      results.push({ id: call.id, text: redactor.redact(text) });
    }
    return results;
  }

  private async perform({ name, arguments: json }: ToolCall, index: number): Promise<string> {
    if (index >= MAX_CALLS_AT_ONCE)
      throw new ToolError(`Make at most ${MAX_CALLS_AT_ONCE} calls at once.`);
    if (isEditingTool(name) && this.run.access === 'read') {
      throw new ToolRefusal('The hook may only read. To change files it needs "access": "edit".');
    }
    if (!isEditingTool(name) && this.totalLength > MAX_TOTAL_LENGTH) {
      throw new ToolError('Nothing more can be read. Finish with what you have.');
    }
    const input = parseArguments(json);
    if (!input) throw new ToolError('The arguments are not a valid JSON object. Call it again.');
    return this.gated.call(name, input, (allowed) => this.execute(name, allowed));
  }

  private async execute(name: string, input: Record<string, unknown>): Promise<string> {
    const { event, plan } = this.run;
    this.files ??= new ProjectFiles(
      await Boundary.of(event.context.workspaceFolder, plan.hookFiles),
      this.run,
    );
    const text = (key: string, fallback?: string): string => {
      const value = input[key] ?? fallback;
      if (typeof value === 'string') return value;
      throw new ToolError(`The argument "${key}" must be a string.`);
    };
    switch (name) {
      case 'Read':
        return this.files.read(
          text('file_path'),
          Math.max(1, Math.floor(Number(input.offset)) || 1),
        );
      case 'LS':
        return this.files.list(text('path', '.'));
      case 'Grep':
        return this.files.search(text('pattern'), text('path', '.'));
      case 'Write':
        return this.files.create(text('file_path'), text('content'));
      case 'Edit':
        return this.files.edit(text('file_path'), text('old_string'), text('new_string'));
      default:
        throw new ToolError(
          `There is no such tool. Use ${this.specs.map((spec) => spec.name).join(', ')}.`,
        );
    }
  }
}
