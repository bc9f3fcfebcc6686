import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { CodedError, hasErrno, messageOf } from '../../base/codes';
import { realPath } from '../../base/paths';
import { findWorkspace } from '../../config/find-workspace';
import { hookFileIn } from '../../config/locations';
import { DIALECT_NAMES } from '../../model/agents';
import { GUARD_NAMES } from '../../model/hooks/guards';
import { printable } from '../../model/runs/log';
import { addGuards } from '../add-guards';
import { flagsOf } from '../flags';

const STARTER = `{
  "version": 1,
  // A runner answers prompts. This one is any program that reads a prompt on stdin.
  "runners": {
    "local": { "type": "command", "command": "ollama run qwen3" }
  },
  // "agent-hooks init --guards" adds the built-in guards for coding agents:
  // ${GUARD_NAMES.join(', ')}.
  "hooks": [
    {
      "id": "hello",
      "trigger": "Manual",
      "command": "echo Hello from Agent Hooks"
    },
    {
      "id": "review-on-save",
      "enabled": false, // Switch this on once the runner above suits you.
      "trigger": "FileSave",
      "files": ["src/**"],
      "prompt": "Review \${relativeFile} for bugs:\\n\${fileContent}",
      "output": "problems",
      "runner": "local"
    }
  ]
}
`;

export function defineInit(program: Command): void {
  const command = program
    .command('init')
    .description('write a starter .kiro/hooks.json')
    .option(
      '--guards',
      `add the built-in guards instead, to a new file or to yours: ${GUARD_NAMES.join(', ')}`,
    );
  command.action(async ({ guards }: { guards?: boolean }) => {
    const path = hookFileIn(findWorkspace(flagsOf(command).workspace));
    console.log(printable(await (guards ? offerGuards(path) : writeStarter(path))));
  });
}

async function writeStarter(path: string): Promise<string> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, STARTER, { flag: 'wx' });
  } catch (error) {
    const problem = hasErrno(error, 'EEXIST')
      ? 'exists already, and was left as it is.'
      : `cannot be written: ${messageOf(error)}.`;
    throw new CodedError('USAGE', `${path} ${problem}`);
  }
  return [
    `Wrote ${path}`,
    'Try it: agent-hooks run hello',
    `Guard a coding agent (${GUARD_NAMES.join(', ')}): agent-hooks init --guards`,
  ].join('\n');
}

async function offerGuards(path: string): Promise<string> {
  const added = await addGuards(path);
  if (added.length === 0) return `${path} has every built-in guard already, and was left as it is.`;
  const reach = realPath(path) === realPath(hookFileIn(homedir())) ? ' --global' : '';
  return [
    `Added to ${path}: ${added.join(', ')}`,
    'They are a seat belt for an agent that makes mistakes, not a sandbox.',
    `Connect your agent once: agent-hooks install ${DIALECT_NAMES[0]}${reach} (or ${DIALECT_NAMES.slice(1).join(', ')})`,
  ].join('\n');
}
