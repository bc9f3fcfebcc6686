import type { Content } from '../../base/file-content';
import type { Secrets } from '../../model/hooks/hook';
import type { Snapshot } from '../snapshot/snapshot';
import { isVersion, type FileState, type Found } from '../store/content';
import type { Migrated } from '../store/migrate';
import { hashOf, type Store } from '../store/store';

/** To write each of a commit's files to the store would take longer than most fixers do. */
const MAX_INLINE_BYTES = 32 * 1024;

/** What is known before an attempt begins. */
export interface Start {
  kind:
    /** A hook without `"access": "edit"`, such as a formatter. Only its event's `files` are followed. */
    | 'routine'
    /** An edit run that starts no program. Our file tools name each file first, so it needs no snapshot. */
    | 'tools'
    /** Any other edit run. The whole folder is followed, from a `snapshot`. */
    | 'folder'
    /** Calls of an agent. They have a `snapshot` if they may write more than the `files` that they name. */
    | 'turn';
  hookKey: string;
  secrets: Secrets;
  startedAt: number;
  /** Whether the person's saves are reported. */
  hasEditor: boolean;
  /** Files as they were at the start. For these, the snapshot is not asked. */
  files: [path: string, state: FileState][];
  /** By path, in base64, the small ones among a routine run's `files`. */
  texts?: Record<string, string>;
  snapshot?: Snapshot;
  /** Where a turn's snapshot is stored, since several recordings share it. */
  snapshotFile?: string;
  migrated?: Migrated;
}

/** If not, only the start's `files` are followed. */
export function followsAnyFile({ kind, snapshot }: Start): boolean {
  return kind === 'turn' ? snapshot !== undefined : kind !== 'routine';
}

/** A small file's text lies in the start itself, and goes into the store only once the file changes. */
export function keepInlineOrInStore(
  store: Store,
  start: Start,
  path: string,
  content: Content,
): Found {
  if (content.bytes.length > MAX_INLINE_BYTES) return store.keepTemporarily(content);
  (start.texts ??= {})[path] = content.bytes.toString('base64');
  return { hash: hashOf(content.bytes), mode: content.mode };
}

/** Makes such a version readable from the store. Undefined for any other. */
export function storeInlineText(
  store: Store,
  start: Start,
  path: string,
  found?: Found,
): Found | undefined {
  const text = start.texts?.[path];
  if (text === undefined || !found || !isVersion(found)) return undefined;
  return store.keepTemporarily({ bytes: Buffer.from(text, 'base64'), mode: found.mode });
}
