import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { CodedError, messageOf } from '../base/codes';
import { unlessThrown } from '../base/unless-thrown';
import { git } from './git';

/** In the git folder: the message of an event that git did not send, for gates that want a file. */
export const TRIAL_MESSAGE = 'AGENT_HOOKS_EDITMSG';

const SETTINGS = '^(commit\\.cleanup|core\\.comment(char|string)|i18n\\.commitencoding)$';
const SCISSORS = ' ------------------------ >8 ------------------------';
/** What git chooses from for `core.commentChar=auto`. */
const AUTO_MARK = /^[#;@!$%^&|:]/;

/** The message that git will make of this file. `env` is that of git's hook. */
export async function readMessage(
  root: string,
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const [bytes, settings] = await Promise.all([bytesOf(file), settingsOf(root)]);
  const lines = decode(bytes, settings.get('i18n.commitencoding')).split('\n');
  // git tells its hooks in this way that no editor was opened. It then keeps lines such as "#12 Fix".
  const wasEdited = env.GIT_EDITOR !== ':' && basename(file) !== TRIAL_MESSAGE;
  const given = settings.get('commit.cleanup') ?? 'default';
  const cleanup = given === 'default' && wasEdited ? 'strip' : given;
  const named = settings.get('core.commentstring') ?? settings.get('core.commentchar') ?? '#';
  const mark = named === 'auto' ? chosenMark(lines) : named;

  const end = wasEdited ? lines.findIndex((line) => line.trimEnd() === mark + SCISSORS) : -1;
  const kept = end < 0 ? lines : lines.slice(0, end);
  if (cleanup === 'verbatim') return kept.join('\n').trimEnd();
  return kept
    .filter((line) => cleanup !== 'strip' || !line.startsWith(mark))
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '');
}

/** git's own comments come last, or end in the scissors above a diff. */
function chosenMark(lines: string[]): string {
  const last = lines.find((line) => line.includes(SCISSORS)) ?? lines.findLast(Boolean) ?? '';
  return AUTO_MARK.exec(last)?.[0] ?? '#';
}

function bytesOf(file: string): Promise<Buffer> {
  return readFile(file).catch((error: unknown) => {
    throw new CodedError(
      'GIT_FAILED',
      `The commit's message cannot be read (${messageOf(error)}). Check its path, and that no gate removes it.`,
    );
  });
}

async function settingsOf(root: string): Promise<Map<string, string>> {
  const output = await git(root, ['config', '-z', '--get-regexp', SETTINGS], { accept: [1] });
  return new Map(
    output.split('\0').map((entry) => {
      const [key = '', value = ''] = entry.split('\n');
      return [key, value];
    }),
  );
}

function decode(bytes: Buffer, encoding = 'utf-8'): string {
  return unlessThrown(() => new TextDecoder(encoding).decode(bytes)) ?? bytes.toString();
}
