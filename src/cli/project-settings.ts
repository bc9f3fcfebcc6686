import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { CodedError, hasErrno, messageOf } from '../base/codes';
import { at, isObject } from '../base/json';
import { decodeText, type Decoded } from '../base/text';
import { SETTING_KEYS, settingProblem, type WorkerSettings } from '../model/worker-settings';

export const SETTINGS_FILE = '.vscode/settings.json';

/** The worker settings that a project gives the editor. */
export function projectSettings(workspace: string): Partial<WorkerSettings> {
  const path = join(workspace, SETTINGS_FILE);
  const json = readSettings(path);
  const settings: Partial<WorkerSettings> = {};
  for (const name of Object.keys(SETTING_KEYS) as (keyof WorkerSettings)[]) {
    const key = `agentHooks.${SETTING_KEYS[name]}`;
    // The editor takes a key whole, or as objects within each other.
    const value = json[key] ?? at(json, ...key.split('.')) ?? undefined;
    if (value === undefined) continue;
    const problem = settingProblem(name, value);
    if (problem !== undefined)
      throw new CodedError('SETTING_INVALID', `${path}: ${key} ${problem}. Mend or remove it.`);
    settings[name] = Number(value);
  }
  return settings;
}

function readSettings(path: string): Record<string, unknown> {
  const refusal = (fault: string): CodedError =>
    new CodedError('SETTING_INVALID', `The worker settings are read from ${path}, ${fault}`);
  let decoded: Decoded;
  try {
    decoded = decodeText(readFileSync(path));
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return {};
    throw refusal(`which cannot be read (${messageOf(error)}). Make it a readable file.`);
  }
  const { text, problem } = decoded;
  if (text === undefined) throw refusal(`which ${problem}`);
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const json = (parse(text, errors, options) as unknown) ?? {};
  if (errors.length === 0 && isObject(json)) return json;
  const line = text.slice(0, errors[0]?.offset ?? 0).split('\n').length;
  throw refusal(`which is not a JSON object. Mend line ${line}.`);
}
