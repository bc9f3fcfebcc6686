import type { Command } from '../shell/reading';

/** Why a guard would stop a call. */
export interface Objection {
  /** What it would do, to follow the command's name: "would drop a table". */
  harm: string;
  /** What the agent should do instead, as a sentence. */
  instead: string;
  command?: Command;
  /** Set if it is about one file or folder. */
  path?: string;
  /** Set if it may be harmless, so that the person is asked. */
  isDoubtful?: boolean;
}

/** An `instead` for what has no safer way. */
export const LEAVE_TO_USER = 'Tell the user what is needed, and let them run it.';

export interface Place {
  /** The workspace folder. */
  root: string;
  /** Each is tried as a command pattern and as a path glob. */
  except: string[];
  /** The hook files in force, with the modules, prompt files and scripts that they name, and what those import. */
  hookFiles: string[];
  stateRoot: string;
}

export type Harm = Pick<Objection, 'harm' | 'instead' | 'isDoubtful'> | undefined | false;

/** What one program does with given arguments, if that is harmful. */
export type Rule = (command: Command) => Harm | Harm[];

export function objectionsTo(
  commands: Command[],
  ruleFor: (program: string) => Rule | undefined,
): Objection[] {
  return commands.flatMap((command) =>
    [ruleFor(command.program.toLowerCase())?.(command)]
      .flat()
      .flatMap((found) => (found ? { ...found, command } : [])),
  );
}
