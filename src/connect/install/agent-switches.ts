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
      isOff(text) {
        const table = /^\[features\]([^]*?)(?=^\[|(?![^]))/m.exec(text)?.[1] ?? '';
        const value =
          /^\s*(?:codex_)?hooks\s*=\s*(\w+)/m.exec(table) ??
          /^features\.(?:codex_)?hooks\s*=\s*(\w+)/m.exec(text);
        return value ? value[1] === 'false' : undefined;
      },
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
      own: [
        DIALECTS.copilot.settings.file,
        ...['.github/copilot/settings.local.json', '.github/copilot/settings.json'],
      ],
      global: ['../settings.json', '../config.json'],
    },
  ],
};

/** Why this agent would call none of its entries in the folder, if its settings say so. */
export async function switchedOffIn(
  agent: DialectName,
  folder: string,
): Promise<string | undefined> {
  const userFolder = dirname(globalSettingsFile(agent, homedir()));
  for (const { setting, own, global, isOff } of SWITCHES[agent]) {
    const files = [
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
