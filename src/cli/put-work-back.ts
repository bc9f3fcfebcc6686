import { hasShelf } from '../git/aside/shelf';
import { storesAround } from '../git/aside/store';
import type { Flags } from './flags';
import { createSession, tellOfWorkAside } from './session';

/** Comes before every command, so that none reads or leaves a tree whose work a killed commit has aside. */
export async function putWorkBack(flags: Flags): Promise<void> {
  if (!storesAround(flags.workspace ?? '.').some(({ folder }) => hasShelf(folder))) return;
  const { host } = createSession(flags, { onArrival: 'report', isPaused: true });
  tellOfWorkAside(host);
  try {
    await host.load();
    await host.askConfigured('workIsBack');
  } finally {
    await host.dispose();
  }
}
