import { stillAside, waitingIn } from '../../git/aside/recover';
import { currentShelfIn, hasShelf } from '../../git/aside/shelf';
import { storesAround } from '../../git/aside/store';
import { Turn } from '../../git/aside/turn';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { Finding } from '../../model/contracts/engine-questions';
import { placesIn } from '../calls/unstaged-work';

/** Names each version of someone's work that is in a git folder, and not in the tree. */
export function findWorkAside(config: EngineConfig): Finding[] {
  const stores = new Set(placesIn(config).flatMap((it) => storesAround(it).map((s) => s.folder)));
  return [...stores].flatMap((store) => {
    const findings = waitingIn(store).map(({ folder, hasUnstaged }) =>
      hasUnstaged
        ? finding('problem', stillAside(folder))
        : finding(
            'note',
            `${folder} keeps what changed while work was aside. Delete it if unneeded.`,
          ),
    );
    if (!hasShelf(store)) return findings;
    const folder = currentShelfIn(store);
    const current =
      new Turn(store).rivals().length > 0
        ? finding('note', `A commit's gates are running. Until they end, it is in ${folder}.`)
        : finding('problem', stillAside(folder));
    return [current, ...findings];
  });
}

function finding(status: Finding['status'], message: string): Finding {
  return { subject: 'unstaged work', status, message };
}
