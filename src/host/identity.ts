import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { ownTag } from '../base/process-tag';
import { liveFolders } from '../base/state-folder';
import type { EngineConfig } from '../model/contracts/engine-config';

/** What one host gives each of its engines, and no other host has. */
export type HostIdentity = Pick<EngineConfig, 'sessionID' | 'liveFolder' | 'payloadKey'>;

export function newIdentity(stateRoot: string): HostIdentity {
  const sessionID = randomUUID();
  const name = `${ownTag()}-${sessionID}`;
  return {
    sessionID,
    liveFolder: join(liveFolders(stateRoot), name),
    payloadKey: randomBytes(32).toString('hex'),
  };
}
