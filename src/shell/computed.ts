// Text that is known only when the line runs is marked in place, by characters that no real word holds.
// So the mark follows the text through variables, pipes and files.
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { posixPath } from '../base/paths';

export const COMPUTED = '\0';
export const DOWNLOADED = `${COMPUTED}\uFFFE`;
/** Such as a branch's, which can be no flag. */
export const COMPUTED_NAME = `${COMPUTED}\uFFFF`;
/** What a program prints to set up a shell, as for `eval "$(direnv export bash)"`. */
export const SETUP = `${COMPUTED}\uFDD0`;

export function isComputed(text: string): boolean {
  return text.includes(COMPUTED);
}

export function isDownloaded(text: string): boolean {
  return text.includes(DOWNLOADED);
}

/** For people and scripts. */
export function shown(text: string): string {
  return text.replace(/[\uFDD0\uFFFE\uFFFF]/g, '').replaceAll(COMPUTED, '${…}');
}

/** Absolute, unless it starts with a computed part. */
export function pathAt(cwd: string, written: string): string {
  const word = sep === '/' ? written : asGitBashMeans(written);
  if (sep !== '/' && word.startsWith('/dev/')) return word;
  const [tilde, user] = /^~([\w.-]*)(?=\/|$)/.exec(word) ?? [];
  if (tilde) {
    const home = user ? join(dirname(homedir()), user) : homedir();
    return pathAt(home, `.${word.slice(tilde.length)}`);
  }
  const whole = isAbsolute(word) || word.startsWith(COMPUTED) ? word : `${cwd}/${word}`;
  const path = whole.startsWith(COMPUTED) ? join(whole, '.') : resolve(whole);
  // A `..` must not cancel a computed name.
  return isComputed(whole) && !isComputed(path) ? COMPUTED : path;
}

/** On Windows, agents mostly run git's bash, where `/c/a` is `C:\a`. */
function asGitBashMeans(word: string): string {
  return posixPath(word)
    .replace(/^\/([a-z])(?:\/|$)/i, '$1:/')
    .replace(/^\/tmp(?=\/|$)/, () => tmpdir());
}
