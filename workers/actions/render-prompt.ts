import { resolve } from 'node:path';
import { CodedError } from '../../src/base/codes';
import { LIMITS } from '../../src/base/limits';
import { decodeText } from '../../src/base/text';
import { isPromptVariable, parseTemplate, type PromptVariable } from '../../src/config/variables';
import type { ActionOf } from '../../src/model/hooks/actions';
import { withoutKeyLines } from '../../src/redaction/key-lines';
import type { Redactor } from '../../src/redaction/redactor';
import { readText } from '../read-text';
import { StepFailure } from '../step';
import type { ActionRun } from './action-run';
import { diagnosticsOf, type DiagnosticSources } from './diagnostics';
import { diffOfEvent, withHiddenText } from './event-diff';

const TOO_LARGE = 'is too large to send: a prompt is limited to 1 MB';

export interface PromptSources extends DiagnosticSources {
  redactor: Redactor;
  previousOutput: string;
  /** As in `AttemptPlan`. */
  diff?: string;
  /** For a judge, from which a change must not hide by posing as binary. */
  showsHiddenText?: boolean;
  signal: AbortSignal;
}

export function sourcesOf(run: ActionRun): PromptSources {
  return {
    ...run,
    diff: run.plan.diff,
    problemsBefore: run.plan.problemsBefore,
    editor: {
      problems: (...args) => run.engine.call('problems', ...args),
      checkFiles: (files) => run.engine.call('checkFiles', files),
    },
  };
}

export async function readTemplate(
  { prompt, promptFile = '' }: ActionOf<'prompt'>,
  base: string,
): Promise<string> {
  if (prompt !== undefined) return prompt;
  const path = resolve(base, promptFile);
  const content = await readText(path);
  if ('problem' in content)
    throw new StepFailure(`The prompt file ${path} ${content.problem}. Check "promptFile".`);
  const { text, problem } = decodeText(content.bytes);
  if (text === undefined) throw new StepFailure(`The prompt file ${path} ${problem}`);
  return text;
}

/** A template's own text, or the value of one of its variables. */
export interface Piece {
  text: string;
  variable?: PromptVariable;
}

export async function piecesOf(template: string, sources: PromptSources): Promise<Piece[]> {
  const pieces: Piece[] = [];
  const values = new Map<PromptVariable, string>();
  for (const part of parseTemplate(template, isPromptVariable)) {
    if (typeof part === 'string') {
      pieces.push({ text: part });
      continue;
    }
    const text = values.get(part.variable) ?? (await valueOf(part.variable, sources));
    values.set(part.variable, text);
    pieces.push({ text, variable: part.variable });
  }
  return pieces;
}

/** The prompt with its variables filled in. It must still be redacted. */
export async function renderPrompt(template: string, sources: PromptSources): Promise<string> {
  const pieces = await piecesOf(template, sources);
  // A value is described whole rather than cut, as a cut could leave half a secret unrecognised.
  let excess = pieces.reduce((sum, { text }) => sum + Buffer.byteLength(text), -LIMITS.promptBytes);
  for (const piece of pieces.toSorted((a, b) => b.text.length - a.text.length)) {
    if (excess <= 0) break;
    if (!piece.variable) continue;
    const description = `[\${${piece.variable}} ${TOO_LARGE}]`;
    excess -= Buffer.byteLength(piece.text) - description.length;
    piece.text = description;
  }
  if (excess > 0) throw new CodedError('PROMPT_TOO_LARGE', `The prompt ${TOO_LARGE}. Shorten it.`);
  return pieces.map(({ text }) => text).join('');
}

async function valueOf(name: PromptVariable, sources: PromptSources): Promise<string> {
  if (name === 'previousOutput') return sources.previousOutput;
  if (name === 'diff') return sources.diff ?? diffOf(sources);
  if (name === 'diagnostics') return diagnosticsOf(sources);
  if (name !== 'fileContent')
    return sources.redactor.redactWithinJson((await sources.variables.values(name)).join('\n'));
  const content = await readText(sources.variables.requireFile(name));
  return 'text' in content ? content.text : `[The file ${content.problem}]`;
}

async function diffOf({
  event,
  signal,
  redactor,
  showsHiddenText,
}: PromptSources): Promise<string> {
  const diff = await diffOfEvent(event, signal);
  if (diff === undefined) return `[The diff ${TOO_LARGE}]`;
  const whole = showsHiddenText ? await withHiddenText(diff, event, signal) : diff;
  return redactor.secrets.builtIn ? withoutKeyLines(whole) : whole;
}
