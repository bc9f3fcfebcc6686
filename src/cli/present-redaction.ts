import type { Secrets } from '../model/hooks/hook';
import { KnownValues } from '../redaction/known-values';
import { Re2 } from '../redaction/re2';
import { Redactor } from '../redaction/redactor';
import type { Flags } from './flags';
import { createSession } from './session';

/** A pattern that was added since a run hides its secrets too. An invalid hook file stops nothing. */
export async function presentSecrets(flags: Flags): Promise<Secrets> {
  const { host } = createSession(flags, { isPaused: true });
  try {
    await host.load();
    return host.config.secrets;
  } finally {
    await host.dispose();
  }
}

export async function presentRedaction(
  flags: Flags,
  workspace: string,
): Promise<(text: string) => string> {
  const known = new KnownValues().learn([process.env], [workspace]);
  const redactor = new Redactor(await presentSecrets(flags), new Re2(), known);
  return (text) => redactor.redact(text);
}
