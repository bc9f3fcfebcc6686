import { relativePosix } from '../../src/base/paths';
import type { HookAnswer } from '../../src/model/answers/answer';
import { joinContext } from '../../src/model/answers/join-context';
import type { EditorProblem } from '../../src/model/contracts/editor-bridge';
import { NO_FINDINGS } from '../../src/model/runs/record';
import { gateOf } from '../../src/model/triggers';
import { ModelAnswer } from '../answers/model-answer';
import { fileFinder } from '../findings/file-finder';
import { hasFindings } from '../findings/finding';
import { readRemarks } from '../findings/read-remarks';
import type { ActionRun } from './action-run';
import type { Asked } from './asked-answer';

/** Reports the answer's findings, puts it in the output as a person would read it, and gives a judge's verdict. */
export function takeAnswer(
  text: string,
  prompt: string,
  { decisions, wantsFindings }: Asked,
  run: ActionRun,
): HookAnswer {
  const { plan, event, output, redactor } = run;
  const answer = new ModelAnswer(text, prompt);
  const { decision, reason } = decisions.length > 0 ? answer.judgement(decisions) : {};
  // JSON's escapes may have hidden a secret until now.
  const listed = (wantsFindings ? answer.findings({ mayBeCut: decision === 'block' }) : []).map(
    (finding) => ({ ...finding, message: redactor.redact(finding.message) }),
  );
  const findFile = fileFinder(plan, run.processOptions.cwd, 'model');
  const placed = listed.map((finding) => ({ ...finding, found: findFile(finding.file) }));
  const lines = placed.map(({ found, ...finding }) =>
    found === undefined
      ? `${lineOf(finding)} (The project has no such file.)`
      : lineOf({ ...finding, file: relativePosix(event.context.workspaceFolder, found) }),
  );
  const words = redactor.redact(joinContext(answer.prose, reason) ?? '');
  // A judge that was not asked for findings has them only in the reason of a block.
  const mayBeInProse =
    decision === 'block' ? hasFindings(plan.hook) : wantsFindings && !answer.hasList;
  const only = event.files.length === 1 ? event.files[0] : undefined;
  run.found(
    listed.length === 0 && mayBeInProse
      ? readRemarks(words, findFile, only && findFile(only))
      : placed.flatMap(({ found, ...finding }) => (found ? { ...finding, file: found } : [])),
  );
  output.add(joinContext(words, lines.join('\n')) ?? (decision ? '' : NO_FINDINGS));

  if (decision === undefined) return {};
  if (decision !== 'allow') return { decision, reason: joinContext(reason, lines.join('\n')) };
  return gateOf(event.hook_event_name)?.takes.includes('grant') ? {} : { decision };
}

/** The further lines of a message are indented, so that none reads as a finding of its own. */
function lineOf({ file, line, severity, message }: EditorProblem): string {
  return `${file}:${line}: ${severity}: ${message}`.replace(/\r\n?|\n/g, '\n    ');
}
