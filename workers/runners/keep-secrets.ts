import writeFileAtomic from 'write-file-atomic';
import { relativePosix } from '../../src/base/paths';
import { decodeText, encodeLike } from '../../src/base/text';
import type { Span } from '../../src/redaction/re2';
import { countMarkers, REDACTED } from '../../src/redaction/stream';
import { readText, type TextFile } from '../read-text';
import { StepFailure, type PromptRun } from '../step';

const MAX_FILES = 200;

interface Original extends TextFile {
  path: string;
  secrets: Span[];
}

/**
 * A program that writes for itself may copy the prompt's markers back into the event's files.
 * Afterwards, however it ended, the real values are put back.
 */
export async function keepingSecrets(
  prompt: string,
  run: PromptRun,
  ask: () => Promise<void>,
): Promise<void> {
  const originals = prompt.includes(REDACTED) ? await filesWithSecrets(run) : [];
  const undone: string[] = [];
  try {
    await ask();
  } finally {
    for (const original of originals) undone.push(...(await repair(original, run)));
  }
  if (undone.length === 0) return;
  throw new StepFailure(
    `The runner wrote ${REDACTED} over a secret in ${undone.join(', ')}, so the file was put back as it was. The output has the runner's version. Move the secret out of the file.`,
    { code: 'SECRET_RESTORED', isPermanent: true },
  );
}

async function filesWithSecrets({ event, redactor }: PromptRun): Promise<Original[]> {
  const originals: Original[] = [];
  for (const path of event.files.slice(0, MAX_FILES)) {
    const file = await readText(path);
    if ('problem' in file) continue;
    const secrets = redactor.spans(file.text);
    if (secrets.length > 0) originals.push({ ...file, path, secrets });
  }
  return originals;
}

/** Returns the file's name if the runner's edit had to be undone whole. */
async function repair(original: Original, { event, engine, output }: PromptRun): Promise<string[]> {
  const { path, text, secrets } = original;
  const now = await readText(path);
  if ('problem' in now || !hasMarkerForSecret(original, now.text)) return [];
  const name = relativePosix(event.context.workspaceFolder, path);
  // Writing back text that was not decoded exactly would damage its other characters.
  const isExact = [original, now].every(({ bytes }) => decodeText(bytes).text !== undefined);
  const mended = isExact ? putBack(text, secrets, now.text) : undefined;
  const isMended = mended !== undefined && !hasMarkerForSecret(original, mended);
  engine.tell('editing', path, 'begun');
  await writeFileAtomic(path, isMended ? encodeLike(now.bytes, mended) : original.bytes);
  engine.tell('editing', path, isMended ? 'changed' : 'failed');
  if (isMended) {
    const reason = `The runner wrote ${REDACTED} over a secret in ${name}. The real value was put back, and the rest of the edit kept.`;
    engine.tell('warn', { code: 'SECRET_RESTORED', reason });
    return [];
  }
  output.add(`[The runner's version of ${name}:]\n${now.text}`);
  return [name];
}

function hasMarkerForSecret({ text, secrets }: Original, edited: string): boolean {
  if (countMarkers(edited) <= countMarkers(text)) return false;
  const count = (within: string, value: string): number => within.split(value).length;
  const values = new Set(secrets.map(({ start, end }) => text.slice(start, end)));
  return [...values].some((value) => count(edited, value) < count(text, value));
}

/** Only where each secret's line is still there, in order, with its marker: no value is guessed. */
function putBack(text: string, secrets: Span[], edited: string): string | undefined {
  const pieces = edited.split(REDACTED);
  if (pieces.length !== secrets.length + 1) return undefined;
  let mended = pieces[0] ?? '';
  for (const [index, { start, end }] of secrets.entries()) {
    const lead = text.slice(text.lastIndexOf('\n', start - 1) + 1, start).trimStart();
    if (!mended.endsWith(lead)) return undefined;
    mended += text.slice(start, end) + (pieces[index + 1] ?? '');
  }
  return mended;
}
