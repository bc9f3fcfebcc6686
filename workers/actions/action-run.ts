import type { EditorProblem } from '../../src/model/contracts/editor-bridge';
import type { ModuleHost } from '../modules/module-host';
import type { OutputCollector } from '../output';
import type { StepRun } from '../step';

/** What an action gets. It returns on success, and otherwise throws. */
export interface ActionRun extends StepRun {
  /** The step's place in its hook. */
  index: number;
  previousOutput: string;
  modules: () => ModuleHost;
  /** Hands the engine redacted output, which it keeps in case this worker has to be terminated. */
  report: (text: string) => void;
  /** Takes a model's findings, whose files exist. */
  found: (findings: EditorProblem[]) => void;
  /** Hears why a gate's `${diagnostics}` lacks some files. */
  onUnchecked?: (why: string) => void;
  /** Keeps a prompt for the run's record, and returns where its answer is shown as it arrives. */
  startPrompt: (prompt: string, withheld: string | undefined) => OutputCollector;
}
