// Reads what a model has answered to a prompt that asked for a decision, for findings, or for both.
import { positionOf } from '../../src/base/file-position';
import { at, isObject, parseJson, textAt } from '../../src/base/json';
import type { Decision } from '../../src/model/answers/answer';
import type { EditorProblem } from '../../src/model/contracts/editor-bridge';
import { severityOf } from '../findings/finding';
import { decisionOf, invalid, STRICTEST_FIRST } from './answer-fields';
import { ObjectScanner } from './object-scanner';

const MAX_MESSAGE = 2000;
const REMEDY = 'Try another model, or give the hook a "retry".';
const EMPTY_FENCE = /^[ \t]*```\w*\s*```[ \t]*$/gm;
/** Some models think aloud first. Some servers drop the opening tag, and a cut answer lacks the closing one. */
const THINKING = /^(?:[^]*?<\/think(?:ing)?>|\s*<think(?:ing)?>[^]*)/;
/** Outside a string, wherever in the object. JSON's parser would keep only the last of two like keys. */
const SAYS_BLOCK = /(?<!\\)"decision"\s*:\s*"(?:block|deny)"/i;
const MENTIONS_ALLOW = /decision\W{1,12}(?:allow|approve)/i;
const DATA = /<(data-\w+)>[^]*?<\/\1>/g;

type Json = Record<string, unknown>;

export interface Judgement {
  decision: Decision;
  reason?: string;
}

/** An object in the answer. */
interface Said {
  json: Json;
  text: string;
  /** No other words share its lines. */
  standsAlone: boolean;
}

export class ModelAnswer {
  /** All that is not part of the answer that was asked for. */
  readonly prose: string;
  private readonly objects: Said[] = [];
  private readonly text: string;

  constructor(
    given: string,
    private readonly prompt: string,
  ) {
    // An answer that is JSON may well speak of such a tag.
    const text = (this.text = /^\s*(?:```\w*\s*)?[{[]/.test(given)
      ? given
      : given.replace(THINKING, ''));
    let [prose, from] = ['', 0];
    const scanner = new ObjectScanner({
      text: (piece) => {
        prose += piece;
        from += piece.length;
      },
      object: (piece) => {
        const json = parseJson(piece);
        const start = text.lastIndexOf('\n', from) + 1;
        const beside =
          text.slice(start, from) + (/.*/.exec(text.slice((from += piece.length)))?.[0] ?? '');
        if (!isObject(json) || !isAsked(json)) prose += piece;
        else
          this.objects.push({ json, text: piece, standsAlone: /^(?:[\s`]|json)*$/.test(beside) });
      },
    });
    scanner.write(text);
    scanner.end();
    const remarks = this.lists.flat().filter((entry) => typeof entry === 'string');
    // What is left of a fence, or of a bare list of findings.
    const rest = prose.replace(/^[[\],\s]+$/gm, '').replace(EMPTY_FENCE, '');
    this.prose = [rest, ...remarks].join('\n').trim();
  }

  /** Throws unless it plainly gives one of these decisions. Of several, the strictest counts. */
  judgement(offered: Decision[]): Judgement {
    const all = this.objects.filter(({ json }) => 'decision' in json);
    const own = all.filter((each) => !this.mayBeQuoted(each));
    // A quotation can object, but never let anything pass.
    const answers = own.length > 0 ? own : all.filter(({ text }) => SAYS_BLOCK.test(text));
    const said = answers.map(({ json, text }) =>
      SAYS_BLOCK.test(text) ? 'block' : decisionOf(json.decision),
    );
    const decision = STRICTEST_FIRST.find((each) => said.includes(each));
    if (decision !== 'block') {
      if (this.hasBroken('decision') || /\{\s*(?:"[^{}\n]{0,40})?$/.test(this.prose.slice(-200)))
        throw invalid(
          `The judge's answer is cut off, or its "decision" is not in an object of its own. ${REMEDY}`,
        );
      if (answers.length === 0) {
        const what =
          all.length > 0
            ? 'may only quote a "decision" from what it judged'
            : 'has no JSON object with a "decision"';
        throw invalid(`The judge's answer ${what}. ${REMEDY}`);
      }
    }
    if (
      !decision ||
      (decision !== 'block' && said.some((each) => !offered.includes(each as Decision)))
    )
      throw invalid(`The judge's "decision" must be ${offered.join(' or ')}. ${REMEDY}`);
    const reasons = [answers[said.indexOf(decision)]?.json.reason]
      .flat()
      .filter((it) => typeof it === 'string');
    return { decision, reason: reasons.join('\n').trim() || undefined };
  }

  /** Each `file` is as the model named it. Throws if there may have been more than can be read. */
  findings({ mayBeCut }: { mayBeCut: boolean }): EditorProblem[] {
    const { lists } = this;
    const isMuddled = this.hasBroken('findings') || !lists.every(Array.isArray);
    if (isMuddled && !mayBeCut)
      throw invalid(`The model's "findings" are cut off, or are no list. ${REMEDY}`);
    return lists.flat().filter(isObject).map(findingOf);
  }

  /** Whether it gave its findings as objects, even none. */
  get hasList(): boolean {
    return this.lists.length > 0 && this.lists.flat().every(isObject);
  }

  private get lists(): unknown[] {
    return this.objects.flatMap(({ json }) => {
      if ('findings' in json) return [json.findings ?? []];
      return 'file' in json ? [[json]] : [];
    });
  }

  /** What is judged may contain an answer of its own, which a model need not quote word for word. */
  private mayBeQuoted({ text, standsAlone }: Said): boolean {
    if (this.text.replace(/```\w*/g, '').trim() === text) return false;
    const data = this.prompt.match(DATA)?.join('\n') ?? '';
    if (holds(data, text)) return true;
    if (SAYS_BLOCK.test(text)) return false;
    const isLastWord = !/[\p{L}\p{N}]/u.test(this.text.split(text).at(-1) ?? '');
    if (standsAlone) return !isLastWord && MENTIONS_ALLOW.test(data);
    // The model may have read it in a file that we never saw, and go on to say what it thinks of that.
    return !isLastWord || MENTIONS_ALLOW.test(data) || holds(this.prompt, text);
  }

  /** Whether this key stands in something that began as JSON, and could not be read. */
  private hasBroken(key: string): boolean {
    const start = new RegExp(String.raw`(?:[{,]\s*["']?|["'])${key}["']?\s*:[^\n]{0,40}`, 'g');
    return [...this.prose.matchAll(start)].some(([words]) => !holds(this.prompt, words));
  }
}

/** In a tool's arguments, a prompt has the words with JSON's escapes. */
function holds(text: string, words: string): boolean {
  return [words, JSON.stringify(words).slice(1, -1)].some((each) => text.includes(each));
}

function isAsked(json: Json): boolean {
  return 'decision' in json || 'findings' in json || ('file' in json && 'message' in json);
}

/** A model that is held to no schema may use another word for a key. */
function findingOf(entry: Json): EditorProblem {
  const first = (...keys: string[]): string | undefined =>
    keys.map((key) => textAt(entry, key)?.trim()).find(Boolean);
  const message =
    first('message', 'comment', 'description', 'text', 'title') ?? JSON.stringify(entry);
  return {
    file: first('file', 'path', 'filename') ?? '',
    line: positionOf(at(entry, 'line')),
    column: positionOf(at(entry, 'column')),
    severity: severityOf(first('severity', 'level')) ?? 'warning',
    message: message.slice(0, MAX_MESSAGE),
  };
}
