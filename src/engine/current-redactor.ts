import type { EngineConfig } from '../model/contracts/engine-config';
import type { RunRequest } from '../model/contracts/host-engine';
import { KnownValues } from '../redaction/known-values';
import type { Re2 } from '../redaction/re2';
import { Redactor } from '../redaction/redactor';

/** The runs of one event all have its subject and its files in their records. */
const RECENT = { texts: 200, length: 500 };

/** Keeps the engine's redactor up with the hook files' patterns, and with the secrets that callers bring. */
export class CurrentRedactor {
  private redactor: Redactor;
  private readonly recent = new WeakMap<Redactor, Map<string, string>>();
  private readonly knownValues = new KnownValues();

  constructor(config: EngineConfig, re2: Re2) {
    this.redactor = new Redactor(config.secrets, re2);
    this.configure(config);
  }

  readonly get = (): Redactor => this.redactor;

  readonly redact = (text: string): string => {
    const { redactor } = this;
    if (text.length > RECENT.length) return redactor.redact(text);
    const recent = this.recent.get(redactor) ?? new Map<string, string>();
    const known = recent.get(text);
    if (known !== undefined) return known;
    const { text: safe, withheld } = redactor.redactOrWithhold(text);
    if (recent.size >= RECENT.texts) recent.clear();
    if (withheld === undefined) this.recent.set(redactor, recent.set(text, safe));
    return safe;
  };

  configure({ files, folders, secrets }: EngineConfig): void {
    // With no file left, runs are still ending whose secrets the last files named.
    if (files.length > 0) this.redactor = this.redactor.withSecrets(secrets);
    const ofHooks = files.flatMap((file) => file.hooks.map(({ env }) => env));
    this.learn([process.env, ...ofHooks], folders);
  }

  learnFrom({ event, env }: Pick<RunRequest, 'event' | 'env'>): void {
    this.learn(env ? [env] : [], [event.context.workspaceFolder, event.cwd]);
  }

  private learn(environments: NodeJS.ProcessEnv[], folders: string[]): void {
    const { secrets } = this.redactor;
    if (!secrets.builtIn) return;
    const known = this.knownValues.learn(environments, folders);
    this.redactor = this.redactor.withSecrets(secrets, known);
  }
}
