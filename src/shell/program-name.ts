import { basename } from 'node:path';
import { hasFileRule } from './file-use';
import { SPELLINGS } from './spellings';
import { isWrapper } from './wrappers';

/** Homebrew installs GNU's programs with a `g` in front, and Apple's `tar` is `bsdtar`. */
const PREFIXED =
  /^(?:g|bsd)(rm|rmdir|mv|cp|ln|dd|cat|head|tail|sort|tee|sed|grep|find|xargs|tar|env|timeout|shred|truncate|install|unlink|chmod|chown)$/;

/** The usual name of the program that a word starts. */
export function programNamed(word: string): string {
  // In zsh, `=rm` is the full path of `rm`.
  const file = basename(word).replace(/^=(?=\w)|\.(?:exe|cmd)$/gi, '');
  // On a disk that ignores case, `RM` starts `rm`. A name such as `Rscript` keeps its capitals.
  const lower = file.toLowerCase().replace(PREFIXED, '$1');
  const isKnown = SPELLINGS.has(lower) || hasFileRule(lower) || isWrapper(lower);
  return isKnown || process.platform === 'win32' ? lower : file;
}
