// What `${diagnostics}` stands for.
import { relativePosix } from '../../src/base/paths';
import type { EditorSide } from '../../src/model/contracts/engine-worker';
import type { HookEvent } from '../../src/model/events/event';

export interface DiagnosticSources {
  event: HookEvent;
  editor: Pick<EditorSide, 'problems'>;
}

export async function diagnosticsOf({ event, editor }: DiagnosticSources): Promise<string> {
  const folder = event.context.workspaceFolder;
  const found = await editor.problems(folder, event.files);
  if (!found) return '[Diagnostics are not available outside the editor]';
  const lines = found.problems.map(({ file, line, column, severity, message, source }) => {
    const place = `${relativePosix(folder, file)}:${line}:${column}`;
    return `${place}: ${severity}: ${message}${source ? ` (${source})` : ''}`;
  });
  if (found.total > lines.length) lines.push(`[${found.total - lines.length} more are left out]`);
  return lines.join('\n') || '[No errors or warnings]';
}
