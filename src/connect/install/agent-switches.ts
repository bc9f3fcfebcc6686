// The settings by which an agent runs no hook at all, though our entries are in place.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { textOrEmpty } from '../../base/disk';
import { at, listAt } from '../../base/json';
import { unlessThrown } from '../../base/unless-thrown';
import { DIALECTS, type DialectName } from '../../model/agents';
import { globalSettingsFile } from './settings-file';

interface HookSwitch {
  /** As the person would find it in the file. */
  setting: string;
  /** From the project, and then from the folder of the agent's global entries. The first that has the setting decides. */
  own: string[];
  global: string[];
  /** Set if it is in the file that has our entries. */
  isInEntries?: true;
  /** Undefined if this text does not have the setting. */
  isOff: (text: string) => unknown;
}

const jsonOf = (text: string): unknown => unlessThrown((): unknown => parse(text));
const DISABLE_ALL = {
  setting: '"disableAllHooks"',
  isOff: (text: string) => at(jsonOf(text), 'disableAllHooks'),
};
const GEMINI_FILES = { own: ['.gemini/settings.json'], global: ['settings.json'] };

const SWITCHES: Record<DialectName, HookSwitch[]> = {
  claude: [
    {
      ...DISABLE_ALL,
      own: ['.claude/settings.local.json', '.claude/settings.json'],
      global: ['settings.json'],
    },
  ],
  codex: [
    {
      setting: '"hooks = false"',
      own: ['.codex/config.toml'],
      global: ['config.toml'],
      isOff: codexHooksAreOff,
    },
  ],
  gemini: [
    {
      ...GEMINI_FILES,
      setting: '"hooksConfig.enabled"',
      isOff(text) {
        const isEnabled = at(jsonOf(text), 'hooksConfig', 'enabled');
        return isEnabled === undefined ? undefined : isEnabled === false;
      },
    },
    {
      ...GEMINI_FILES,
      setting: '"hooksConfig.disabled"',
      isOff: (text) =>
        listAt(jsonOf(text), 'hooksConfig', 'disabled').includes('agent-hooks') || undefined,
    },
  ],
  copilot: [
    {
      ...DISABLE_ALL,
      // It reads Claude Code's settings too.
      own: [
        ...['.github/copilot/settings.local.json', '.github/copilot/settings.json'],
        ...['.claude/settings.local.json', '.claude/settings.json'],
      ],
      global: ['../settings.json', '../config.json'],
    },
    // In a file of hooks, it switches off those of that file, whatever the settings say.
    { ...DISABLE_ALL, own: [], global: [], isInEntries: true },
  ],
};

/** TOML can write `features.hooks` under a header, as a dotted key or in an inline table. */
function codexHooksAreOff(toml: string): boolean | undefined {
  let table = '';
  for (const line of toml.replace(/#.*|["' \t\r\uFEFF]/g, '').split('\n')) {
    if (/^\[.+\]$/.test(line)) table = `${line.slice(1, -1)}.`;
    const value = /^features(?:\.|=\{(?:.*,)?)(?:codex_)?hooks=(true|false)/.exec(table + line);
    if (value) return value[1] === 'false';
  }
  return undefined;
}

/** Why this agent would call none of our entries in `entriesFile`, if its settings say so. */
export async function switchedOffIn(
  agent: DialectName,
  folder: string,
  entriesFile: string,
): Promise<string | undefined> {
  const userFolder = dirname(globalSettingsFile(agent, homedir()));
  for (const { setting, own, global, isInEntries, isOff } of SWITCHES[agent]) {
    const files = [
      ...(isInEntries ? [entriesFile] : []),
      ...own.map((name) => join(folder, name)),
      ...global.map((name) => join(userFolder, name)),
    ];
    const values = (await Promise.all(files.map(textOrEmpty))).map(isOff);
    const first = values.findIndex((value) => value !== undefined);
    if (values[first] === true)
      return `${DIALECTS[agent].title} runs no hook, because of ${setting} in ${files[first] ?? ''}. Remove that setting.`;
  }
  return undefined;
}
