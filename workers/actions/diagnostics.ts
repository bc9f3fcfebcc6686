// What `${diagnostics}` stands for.
import { relativePosix } from '../../src/base/paths';
import { listFew } from '../../src/base/text';
import type { EditorProblem } from '../../src/model/contracts/editor-bridge';
import type { EditorSide } from '../../src/model/contracts/engine-worker';
import type { HookEvent } from '../../src/model/events/event';
import { newAmong, type ProblemsBefore } from '../../src/model/events/problems-before';
import { MAX_REPORT } from '../../src/model/answers/printed-context';
import type { Variables } from '../variables';

const MAX_NAMED = 3;
const NO_EDITOR = 'Diagnostics are not available outside the editor';

export interface DiagnosticSources {
  event: HookEvent;
  variables: Variables;
  editor: Pick<EditorSide, 'problems' | 'checkFiles'>;
  /** As in `AttemptPlan`. */
  problemsBefore?: ProblemsBefore;
  /** Hears why some changed files were not checked. */
  onUnchecked?: (why: string) => void;
  /** The text goes to the running agent, which needs no note on that. */
  isForAgent?: boolean;
}

export async function diagnosticsOf(sources: DiagnosticSources): Promise<string> {
  const { event, editor } = sources;
  if (event.hook_event_name === 'PostToolUse' || event.hook_event_name === 'Stop')
    return newProblems(sources);
  const folder = event.context.workspaceFolder;
  const found = await editor.problems(folder, event.files);
  if (!found) return `[${NO_EDITOR}]`;
  const lines = found.problems.map((problem) => lineOf(folder, problem));
  if (found.total > lines.length) lines.push(`[${found.total - lines.length} more are left out]`);
  return lines.join('\n') || '[No errors or warnings]';
}

async function newProblems(sources: DiagnosticSources): Promise<string> {
  const { event, editor, problemsBefore, onUnchecked } = sources;
  const folder = event.context.workspaceFolder;
  const files = changedFiles(sources);
  if (files.length === 0) return '';
  const checked = await editor.checkFiles(files);
  const problems = (checked ?? []).flatMap((each) =>
    'problems' in each ? newAmong(each.problems, problemsBefore?.[each.file] ?? {}) : [],
  );
  const unchecked = (checked ?? []).flatMap((each) =>
    'unchecked' in each ? `${relativePosix(folder, each.file)} (${each.unchecked})` : [],
  );
  const doubt = checked
    ? unchecked.length > 0 && `The editor did not check ${listFew(unchecked, MAX_NAMED)}`
    : `${NO_EDITOR}. Open this folder there, and trust it`;
  const lines = describe(folder, problems);
  if (doubt) onUnchecked?.(`${doubt}.`);
  if (doubt && !sources.isForAgent) lines.push(`[${checked ? doubt : NO_EDITOR}]`);
  return lines.join('\n');
}

/** Those that the hook is for. A Stop whose turn was not recorded has no files to match. */
function changedFiles({ event, variables, problemsBefore }: DiagnosticSources): string[] {
  if (!problemsBefore) return variables.files;
  if (event.hook_event_name === 'Stop' && event.files.length === 0)
    return Object.keys(problemsBefore);
  return variables.files.filter((file) => problemsBefore[file]);
}

/** Errors come first. A line is left out whole, as a cut could leave half a secret unrecognised. */
function describe(folder: string, problems: EditorProblem[]): string[] {
  if (problems.length === 0) return [];
  const rank = ({ severity }: EditorProblem): number => (severity === 'error' ? 0 : 1);
  let length = 0;
  const lines = problems
    .toSorted((a, b) => rank(a) - rank(b))
    .map((problem) => lineOf(folder, problem))
    .filter((line, index) => (length += line.length + 1) <= MAX_REPORT || index === 0);
  const left = problems.length - lines.length;
  const more = left > 0 ? [`[${left} more are left out]`] : [];
  return ['The editor reports new problems in the changed files:', ...lines, ...more];
}

function lineOf(folder: string, problem: EditorProblem): string {
  const { file, line, column, severity, message, source } = problem;
  const place = `${relativePosix(folder, file)}:${line}:${column}`;
  return `${place}: ${severity}: ${message}${source ? ` (${source})` : ''}`;
}
