// The stored form of a file's last valid version. With bases, it must work when those are gone.
import { at, parseJson, textAt } from '../../base/json';
import type { Base } from '../../config/extends/base';
import type { HookFileJson } from '../../config/schema/hook-file';

interface ValidVersion {
  bytes: Buffer;
  bases: Base[];
}

/** The launcher and the client search a copy for triggers, so it shows the inherited hooks as plain text. */
export function copyOf(version: ValidVersion, joined: HookFileJson | undefined): Buffer {
  if (!joined) return version.bytes;
  const text = JSON.stringify({ hooks: joined.hooks, _version: version }, (key, value: unknown) =>
    key === 'bytes' && at(value, 'type') === 'Buffer'
      ? Buffer.from(at(value, 'data') as number[]).toString('base64')
      : value,
  );
  return Buffer.from(text);
}

export function versionIn(copy: Buffer): ValidVersion {
  const stored = at(parseJson(copy.toString()), '_version');
  if (textAt(stored, 'bytes') === undefined) return { bytes: copy, bases: [] };
  return JSON.parse(JSON.stringify(stored), (key, value: unknown) =>
    key === 'bytes' ? Buffer.from(String(value), 'base64') : value,
  ) as ValidVersion;
}
