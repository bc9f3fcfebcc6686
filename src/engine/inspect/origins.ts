import { createHash } from 'node:crypto';
import { partsIn, readWritten } from '../../config/hook-parts';
import { lastWriterOf } from '../../git/last-writer';
import { partsFromGit } from '../../git/provenance';
import type { OriginInquiry, Writer, WriterInquiry } from '../../model/contracts/engine-questions';

/** Which of the new parts of a hook file, a module or a prompt file git brought. */
export function broughtByGit({ format, ...inquiry }: OriginInquiry): Promise<string[]> {
  return partsFromGit({
    ...inquiry,
    partsOf: format && ((bytes) => partsIn(readWritten(bytes, format))),
  });
}

export function lastWriter({
  format,
  part,
  ...inquiry
}: WriterInquiry): Promise<Writer | undefined> {
  const has = (bytes: Uint8Array): boolean =>
    format
      ? partsIn(readWritten(bytes, format)).includes(part)
      : createHash('sha256').update(bytes).digest('base64url') === part;
  return lastWriterOf({ ...inquiry, has });
}
