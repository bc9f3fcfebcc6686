import { findProgram } from '../../src/base/find-program';
import { at, listAt, parseJson, textAt } from '../../src/base/json';
import type { EditorProxy } from '../../src/model/contracts/engine-worker';
import type { Command } from '../../src/model/hooks/actions';
import type { AgentRunner, OpenAiRunner, Runner } from '../../src/model/hooks/hook';
import type { OutputStream } from '../output';
import type { ProcessOptions } from '../process/process-options';
import { requireSuccess, runProcess } from '../process/run-process';
import { requireAgent } from './agents/ask-agent';
import { Endpoint, readBody } from './models/endpoint';

/** Says what was found, or throws what is wrong. It sends no prompt. The text is not redacted. */
export async function checkRunner(
  runner: Runner,
  processOptions: ProcessOptions,
  signal: AbortSignal,
  proxy: EditorProxy | undefined,
): Promise<string> {
  switch (runner.type) {
    case 'command':
      return checkCommand(runner.command, processOptions);
    case 'editor':
      return 'Not checked: it works only in the editor.';
    case 'openai':
      return checkEndpoint(runner, new Endpoint(runner, processOptions, proxy), signal);
    default:
      return checkAgent(runner, processOptions, signal);
  }
}

/** Throws the remedy if the runner's program is not installed. It starts nothing. */
export function requireInstalled(runner: Runner, where: ProcessOptions): void {
  if (runner.type === 'command') checkCommand(runner.command, where);
  else if (runner.type !== 'editor' && runner.type !== 'openai') requireAgent(runner, where);
}

function checkCommand(command: Command, { base, env }: ProcessOptions): string {
  const name =
    typeof command === 'string' ? /^\s*([\w./-]+)(?:\s|$)/.exec(command)?.[1] : command[0];
  const isShellWord = /^(?:cd|if|for|while|case|exec|export|set|read|source|exit|\.)$/;
  if (!name || name.includes('${') || isShellWord.test(name)) return 'Not checked: it is a script.';
  const program = findProgram(name, { base, env });
  if (program === undefined)
    throw new Error(`${name} was not found. Install it, or give its full path.`);
  return `It runs ${program}.`;
}

async function checkAgent(
  runner: AgentRunner,
  processOptions: ProcessOptions,
  signal: AbortSignal,
): Promise<string> {
  const program = requireAgent(runner, processOptions);
  let printed = '';
  const stdout: OutputStream = {
    write: (chunk) => (printed += Buffer.from(chunk).toString()),
    end: () => undefined,
  };
  const stderr = { ...stdout, write: () => undefined };
  const exit = await runProcess([program, '--version'], {
    processOptions,
    input: '',
    stdout,
    stderr,
    signal,
  });
  requireSuccess(exit, `${program} --version`);
  const version = /\d{1,9}\.\d{1,9}\.\d{1,9}/.exec(printed)?.[0] ?? 'unknown';
  return `It runs ${program}, version ${version}. Only a run can check its login.`;
}

async function checkEndpoint(
  runner: OpenAiRunner,
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<string> {
  const route = `It is reached ${endpoint.route}.`;
  const { status, body } = await listModels(runner, endpoint, signal);
  const models = listAt(body, 'data');
  if (/missing scopes/i.test(textAt(body, 'error', 'message') ?? textAt(body, 'error') ?? ''))
    return `${endpoint.origin} knows the key, but does not let it list models. ${route}`;
  if (status === 401 || status === 403) throw endpoint.loginFailure(String(status));
  if (status >= 500)
    throw new Error(`${endpoint.origin} answers ${status}. ${route} Check that the server is up.`);
  if (models.length === 0)
    return `${endpoint.origin} answers (${status}), but lists no models. ${route}`;
  const names = models.flatMap((model) => textAt(model, 'id') ?? []);
  if (names.some((name) => standsFor(name, runner.model)))
    return `${endpoint.origin} serves ${runner.model}. ${route}`;
  const listed = `${endpoint.origin} does not list ${runner.model}, but ${names.slice(0, 5).join(', ')}.`;
  // llama.cpp serves its one model under any name, and Anthropic lists a page at a time.
  if (names.length === 1 || at(body, 'has_more') === true) return `${listed} ${route}`;
  throw new Error(`${listed} Correct "model".`);
}

/** Anthropic takes a bearer key for chat completions, and only its own headers for this list. */
async function listModels(
  { apiKeyEnv }: OpenAiRunner,
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<{ status: number; body: unknown }> {
  const ask = async (login: 'bearer' | 'anthropic'): ReturnType<typeof listModels> => {
    const response = await endpoint.send('/models', undefined, signal, login);
    return { status: response.statusCode ?? 0, body: parseJson(await readBody(response)) };
  };
  const first = await ask('bearer');
  if (apiKeyEnv === undefined || ![400, 401].includes(first.status)) return first;
  const second = await ask('anthropic');
  return second.status === 200 ? second : first;
}

/** Gemini lists `models/NAME`, Ollama `NAME:latest` and Anthropic `NAME-DATE`. OpenRouter takes `NAME:VARIANT`. */
function standsFor(listed: string, model: string): boolean {
  const bare = listed.replace(/^models\/|:latest$|-\d{8}$/g, '');
  return (
    [model, model.replace(/-latest$/, '')].includes(bare) ||
    [model, model.split(':')[0]].includes(listed)
  );
}
