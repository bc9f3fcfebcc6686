import { partsIn, readWritten } from '../../config/hook-parts';
import { partsFromGit } from '../../git/provenance';
import type { OriginInquiry } from '../../model/contracts/engine-questions';

/** Which of the new parts of a hook file, a module or a prompt file git brought. */
export function broughtByGit({ format, ...inquiry }: OriginInquiry): Promise<string[]> {
  return partsFromGit({
    ...inquiry,
    partsOf: format && ((bytes) => partsIn(readWritten(bytes, format))),
  });
}
