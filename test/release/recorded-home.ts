// Lays out a project and the state that release 3ffd782 kept for it, as if they were a minute old.
import { chmodSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { shortHash } from '../../src/base/paths';
import { RECORDED_HOME, releasePlace } from './fixtures';

/** A file has `text` or `base64`, a link has `link`, and an empty folder's name ends in a slash. */
interface Entry {
  mode?: string;
  modifiedAt?: number;
  text?: string;
  base64?: string;
  link?: string;
}

const MILLISECONDS = /\b\d{13}\b/g;
const DATE = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

export function recordedHome(name: string) {
  const place = releasePlace();
  const { home, work } = place;
  const { recordedAt, files, ...facts } = JSON.parse(
    readFileSync(`test/fixtures/release-3ffd782/${name}.json`, 'utf8'),
  );
  const moved = (text: string) =>
    text
      .replaceAll(shortHash(`${RECORDED_HOME}/project`), shortHash(work.path))
      .replaceAll(RECORDED_HOME, home.path);
  // Kept runs expire, so every stored time moves forward by the same amount.
  const shift = Date.now() - 60_000 - recordedAt;
  const shifted = (text: string) =>
    text
      .replace(MILLISECONDS, (time) => String(Number(time) + shift))
      .replace(DATE, (date) => new Date(Date.parse(date) + shift).toISOString());

  for (const [recorded, { mode, modifiedAt, text, base64, link }] of Object.entries<Entry>(files)) {
    const path = moved(recorded);
    if (link !== undefined) {
      symlinkSync(link, home.at(path));
    } else if (path.endsWith('/')) {
      home.child(path);
    } else {
      const file = home.write(
        path,
        text === undefined ? Buffer.from(base64, 'base64') : moved(shifted(text)),
      );
      chmodSync(file, mode);
      utimesSync(file, new Date(modifiedAt + shift), new Date(modifiedAt + shift));
    }
  }
  return { ...place, ...facts };
}
