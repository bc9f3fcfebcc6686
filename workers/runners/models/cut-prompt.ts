// Ollama drops what does not fit its context without a word. Only its count of tokens tells.
import type { ChatRequest } from '../../../src/model/chat';
import type { ReportedUsage } from '../../../src/model/runs/usage';
import { StepFailure } from '../../step';

const OLLAMA_PORT = '11434';
const OLLAMA_DEFAULT_TOKENS = 4096;
const SMALLEST_CONTEXT = 2048;
/** Prose and code have about four characters to a token, and no tokenizer gets to eight. */
const [USUAL_RATIO, MOST_RATIO] = [4, 8];
/** One gateway's providers count the same text a little differently. */
const SLACK = 1.1;
const REMEDY =
  "Shorten it, or raise the server's context length: for Ollama, OLLAMA_CONTEXT_LENGTH.";

/** A request's characters, and the tokens that the server counted in it. */
interface Size {
  length: number;
  tokens: number;
}

/** Follows the requests of one conversation, and fails it once the server has read only part of one. */
export class CutCheck {
  private previous: Size | undefined;

  constructor(private readonly origin: string) {}

  requireWhole(request: ChatRequest, usage: ReportedUsage | undefined): void {
    const size = { length: lengthOf(request), tokens: tokensIn(usage) };
    const expected = Math.round(size.length / USUAL_RATIO);
    const fail = (why: string): never => {
      const message = `The prompt has about ${expected} tokens, and ${this.origin} ${why}`;
      throw new StepFailure(message, { code: 'PROMPT_CUT', isPermanent: true });
    };
    if (size.tokens === 0) {
      if (new URL(this.origin).port === OLLAMA_PORT && expected > OLLAMA_DEFAULT_TOKENS)
        fail(
          `takes ${OLLAMA_DEFAULT_TOKENS} by default and did not say how many it read. Shorten it, or update Ollama.`,
        );
      return;
    }
    if (isTooFew(size) || (this.previous && hasDropped(this.previous, size)))
      fail(`counted ${size.tokens}, so the model saw only part of it. ${REMEDY}`);
    this.previous = size;
  }
}

/** A cut prompt fills the context or half of it, to within a few tokens, and contexts are mostly a power of two long. */
function isTooFew({ length, tokens }: Size): boolean {
  const fillsContext = Math.abs(tokens - 2 ** Math.round(Math.log2(tokens))) <= 5;
  const ratio = fillsContext ? USUAL_RATIO + 0.5 : MOST_RATIO;
  return tokens > SMALLEST_CONTEXT * 0.9 && length / tokens > ratio;
}

/** A server also makes room by dropping the oldest messages. A count that never changes tells nothing. */
function hasDropped(before: Size, now: Size): boolean {
  const least = before.tokens + (now.length - before.length) / MOST_RATIO;
  return (
    now.tokens !== before.tokens && least > SMALLEST_CONTEXT * 0.9 && now.tokens * SLACK < least
  );
}

/** Some gateways leave the cached tokens out of the input's. */
function tokensIn(usage: ReportedUsage | undefined): number {
  const [input = 0, cached = 0] = [usage?.inputTokens, usage?.cachedTokens].map((count) =>
    typeof count === 'number' && count > 0 ? count : 0,
  );
  return cached > input ? input + cached : input;
}

/** A run of one character, such as indentation, may take a single token. */
function lengthOf({ messages }: ChatRequest): number {
  const texts = messages.flatMap((message) =>
    message.role === 'tools' ? message.results.map(({ text }) => text) : message.text,
  );
  return texts.join('').replace(/(.)\1{2,63}/gs, '$1').length;
}
