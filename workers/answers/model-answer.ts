// Reads what a model has answered to a prompt that asked for a decision, for findings, or for both.
import { at, isObject, parseJson, textAt } from '../../src/base/json';
import type { Decision } from '../../src/model/answers/answer';
import type { EditorProblem } from '../../src/model/contracts/editor-bridge';
import { positionOf, severityOf } from '../findings/finding';
import { decisionOf, invalid, STRICTEST_FIRST } from './answer-fields';
import { ObjectScanner } from './object-scanner';

const MAX_MESSAGE = 2000;
const REMEDY = 'Try another model, or give the hook a "retry".';
const EMPTY_FENCE = /^[ \t]*```\w*\s*```[ \t]*$/gm;

type Json = Record<string, unknown>;

export interface Judgement {
  decision: Decision;
  reason?: string;
}

export class ModelAnswer {
  /** All that is not part of the answer that was asked for. */
  readonly prose: string;
  private readonly own: Json[] = [];
  /** Objects that the prompt holds word for word. What is judged may contain an answer of its own. */
  private readonly quoted: Json[] = [];

  constructor(
    text: string,
    private readonly prompt: string,
  ) {
    let prose = '';
    const scanner = new ObjectScanner({
      text: (piece) => (prose += piece),
      object: (piece) => {
        const json = parseJson(piece);
        if (!isObject(json) || !isAsked(json)) prose += piece;
        else if (piece !== text.trim() && this.isQuoted(piece)) this.quoted.push(json);
        else this.own.push(json);
      },
    });
    scanner.write(text);
    scanner.end();
    // What is left of a fence, or of a bare list of findings.
    this.prose = prose
      .replace(/^[[\],\s]+$/gm, '')
      .replace(EMPTY_FENCE, '')
      .trim();
  }

  /** Throws unless it plainly gives one of these decisions. Of several, the strictest counts. */
  judgement(offered: Decision[]): Judgement {
    const decides = (json: Json): boolean => 'decision' in json;
    // A quotation can object, but never let anything pass.
    const answers = this.own.some(decides)
      ? this.own.filter(decides)
      : this.quoted.filter((json) => decisionOf(json.decision) === 'block');
    const said = answers.map((json) => decisionOf(json.decision));
    const decision = STRICTEST_FIRST.find((each) => said.includes(each));
    if (decision !== 'block') {
      if (this.hasBroken('decision'))
        throw invalid(`The judge's answer is cut off, or is not valid JSON. ${REMEDY}`);
      if (answers.length === 0)
        throw invalid(`The judge's answer has no JSON object with a "decision". ${REMEDY}`);
    }
    if (
      !decision ||
      (decision !== 'block' && said.some((each) => !offered.includes(each as Decision)))
    )
      throw invalid(`The judge's "decision" must be ${offered.join(' or ')}. ${REMEDY}`);
    const reason = textAt(answers[said.indexOf(decision)], 'reason')?.trim();
    return { decision, reason: reason === '' ? undefined : reason };
  }

  /** Each `file` is as the model named it. Throws if there may have been more than can be read. */
  findings({ mayBeCut }: { mayBeCut: boolean }): EditorProblem[] {
    const lists = this.own.flatMap((json) =>
      'findings' in json ? [json.findings ?? []] : 'file' in json ? [[json]] : [],
    );
    const entries = lists.flat();
    const findings = entries.flatMap((entry) => findingOf(entry) ?? []);
    const isMuddled =
      this.hasBroken('findings') || !lists.every(Array.isArray) || findings.length < entries.length;
    if (isMuddled && !mayBeCut)
      throw invalid(
        `The model's "findings" are cut off, or are no list of objects with a "message". ${REMEDY}`,
      );
    return findings;
  }

  /** Whether it gave a list of findings, even an empty one. */
  get hasList(): boolean {
    return this.own.some((json) => 'findings' in json || 'file' in json);
  }

  /** Whether this key stands in something that began as JSON, and could not be read. */
  private hasBroken(key: string): boolean {
    const start = new RegExp(String.raw`(?:[{,]\s*["']?|["'])${key}["']?\s*:[^\n]{0,40}`, 'g');
    return [...this.prose.matchAll(start)].some(([words]) => !this.isQuoted(words));
  }

  /** In a tool's arguments, the prompt has it with JSON's escapes. */
  private isQuoted(words: string): boolean {
    return [words, JSON.stringify(words).slice(1, -1)].some((it) => this.prompt.includes(it));
  }
}

function isAsked(json: Json): boolean {
  return 'decision' in json || 'findings' in json || ('file' in json && 'message' in json);
}

function findingOf(entry: unknown): EditorProblem | undefined {
  const message = textAt(entry, 'message')?.trim().slice(0, MAX_MESSAGE);
  if (!message) return undefined;
  return {
    file: textAt(entry, 'file')?.trim() ?? '',
    line: positionOf(at(entry, 'line')),
    column: positionOf(at(entry, 'column')),
    severity: severityOf(textAt(entry, 'severity')) ?? 'warning',
    message,
  };
}
