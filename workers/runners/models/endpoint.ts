import type { IncomingMessage } from 'node:http';
import { messageOf } from '../../../src/base/codes';
import type { EditorProxy } from '../../../src/model/contracts/engine-worker';
import type { OpenAiRunner } from '../../../src/model/hooks/hook';
import { REDACTED } from '../../../src/redaction/stream';
import type { ProcessOptions } from '../../process/process-options';
import { StepFailure } from '../../step';
import { splitPath } from './apis';
import { agentThrough, proxyFor } from './proxy';

const MAX_BODY_LENGTH = 8 * 1024 * 1024;

/** The headers that carry a key. */
const LOGINS = {
  bearer: (key: string) => ({ authorization: `Bearer ${key}` }),
  anthropic: (key: string) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
};

/** An OpenAI-compatible server. `fetch` would give up on a slow local model after five minutes. */
export class Endpoint {
  readonly origin: string;
  /** How it is reached, in words that follow the origin. */
  readonly route: string;
  private readonly proxy: URL | undefined;
  private readonly key: string | undefined;

  constructor(
    private readonly runner: OpenAiRunner,
    processOptions: ProcessOptions,
    editorProxy: EditorProxy | undefined,
  ) {
    const { baseUrl, apiKeyEnv } = runner;
    this.origin = new URL(baseUrl).origin;
    this.proxy = proxyFor(new URL(baseUrl), processOptions.env, editorProxy);
    this.route = this.proxy ? `through the proxy ${this.proxy.origin}` : 'directly';
    if (apiKeyEnv === undefined) return;
    this.key = processOptions.env[apiKeyEnv]?.trim();
    if (this.key && /^[ -~]+$/.test(this.key)) return;
    const message = `The variable that "apiKeyEnv" names, ${apiKeyEnv}, holds no key. Set it, then restart the editor or the command.`;
    throw new StepFailure(message, { code: 'RUNNER_LOGIN', isPermanent: true });
  }

  /** Redirects are not followed, so the key and the prompt go to this address alone. */
  async send(
    path: string,
    body: object | undefined,
    signal: AbortSignal,
    login: keyof typeof LOGINS = 'bearer',
  ): Promise<IncomingMessage> {
    const url = new URL(this.runner.baseUrl);
    url.pathname = splitPath(this.runner.baseUrl).root + path;
    const headers = {
      'content-type': 'application/json',
      ...(this.key !== undefined && LOGINS[login](this.key)),
    };
    // Loaded here, or the engine and each worker would start more slowly for them.
    const { request } = await (url.protocol === 'https:'
      ? import('node:https')
      : import('node:http'));
    const agent = this.proxy ? await agentThrough(this.proxy, url, signal) : false;
    return new Promise((resolve, reject) => {
      const receive = (response: IncomingMessage): void => {
        if (response.statusCode !== 407) {
          resolve(response);
          return;
        }
        response.destroy();
        const message = `${this.origin} cannot be reached ${this.route}: the proxy wants a login. Check the user and password in its address.`;
        reject(new StepFailure(message, { code: 'RUNNER_LOGIN', isPermanent: true }));
      };
      request(url, { method: body ? 'POST' : 'GET', headers, signal, agent }, receive)
        .on('error', (error: NodeJS.ErrnoException) => {
          const cause = error.code ?? messageOf(error);
          const route = this.proxy ? ` ${this.route}` : '';
          const message = `${this.origin} cannot be reached${route} (${cause}). ${this.remedyFor(cause)}`;
          reject(new StepFailure(message, { code: 'RUNNER_UNAVAILABLE' }));
        })
        .end(body && JSON.stringify(body));
    });
  }

  private remedyFor(cause: string): string {
    if (/CERT|SIGNATURE/.test(cause))
      return 'If its certificate is your own, name that in NODE_EXTRA_CA_CERTS and restart.';
    if (this.proxy) return 'Check the proxy, or name the server in NO_PROXY.';
    return /ENOTFOUND|EAI_AGAIN/.test(cause)
      ? 'Correct "baseUrl". If it needs a proxy, check HTTPS_PROXY and NO_PROXY.'
      : 'Start the server, or correct "baseUrl".';
  }

  /** Servers quote a key that they reject. */
  withoutKey(text: string): string {
    return this.key === undefined ? text : text.replaceAll(this.key, REDACTED);
  }

  loginFailure(said: string): StepFailure {
    const { apiKeyEnv } = this.runner;
    const remedy =
      apiKeyEnv === undefined
        ? 'Give the runner an "apiKeyEnv".'
        : `Check the key in ${apiKeyEnv}.`;
    const message = `${this.origin} refused the request${this.proxy ? `, ${this.route}` : ''} (${said}). ${remedy}${this.proxy ? ' The proxy may also forbid this server.' : ''}`;
    return new StepFailure(message, { code: 'RUNNER_LOGIN', isPermanent: true });
  }
}

/** Empty if it is cut short or too long: half a body could hold half a secret. */
export async function readBody(response: IncomingMessage): Promise<string> {
  let body = '';
  try {
    for await (const chunk of response.setEncoding('utf8')) {
      body += chunk as string;
      if (body.length > MAX_BODY_LENGTH) return '';
    }
    return body;
  } catch {
    return '';
  }
}
