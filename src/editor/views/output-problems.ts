import * as vscode from 'vscode';
import { messageOf } from '../../base/codes';
import { serialTask } from '../../base/serial-task';
import { stateRoot } from '../../base/state-folder';
import type { LoadedHooks, RunFeed } from '../../host/roles';
import type { Hook } from '../../model/hooks/hook';
import { logEntry } from '../../model/runs/log';
import type { LogPane } from '../log-pane';
import { OWN_SOURCE, toDiagnostic } from '../problems';
import { followFiles } from '../reported/follow-files';
import { ReportFile } from '../reported/report-file';
import { Reports } from '../reported/reports';

/** Shows the problems of the hooks whose `output` asks for it, for as long as they hold. */
export function showOutputProblems(host: LoadedHooks & RunFeed, log: LogPane): vscode.Disposable {
  const reports = new Reports();
  const { workspaceFile, workspaceFolders } = vscode.workspace;
  const workspace = (workspaceFile ?? workspaceFolders?.[0]?.uri)?.fsPath ?? '';
  const stored = new ReportFile(stateRoot(), workspace);
  const store = serialTask(() => stored.write(reports.all));
  const isReporting = (hook: Hook): boolean =>
    hook.output === 'problems' && !host.config.switchedOff.has(hook.key);
  const reporting = (): Hook[] => host.loadedHooks.filter(isReporting);

  const collections = new Map<string, vscode.DiagnosticCollection>();
  let following: vscode.Disposable | undefined;
  let isUnstored = false;
  const shown = reports.onDidChange(({ hook, file, report }) => {
    const collection = collections.get(hook) ?? vscode.languages.createDiagnosticCollection();
    collections.set(hook, collection);
    const source = `${OWN_SOURCE}: ${host.hookAt(hook)?.id}`;
    const diagnostics = report?.problems.map((problem) => toDiagnostic(problem, source));
    collection.set(vscode.Uri.file(file), diagnostics);
    following ??= followFiles(reports, change);
    isUnstored = true;
  });

  /** Until the stored reports are back, changes wait, or an old report could replace a new one. */
  let restoring: Promise<void> | undefined;
  let hasBegun = false;
  function change(work: () => Promise<void> | void): void {
    const apply = async (): Promise<void> => {
      const working = work();
      const hasChanged = isUnstored;
      await working;
      if (!hasChanged && !isUnstored) return;
      isUnstored = false;
      await store();
    };
    (restoring?.then(apply) ?? apply()).catch((error: unknown) => {
      const message = `The hooks' problems may not outlast this window: ${messageOf(error)}. Check that the folder can be written to.`;
      log.write(logEntry('warning', message, { code: 'OUTPUT_FAILED' }));
    });
  }
  async function restore(): Promise<void> {
    await reports.restore(await stored.read(), reporting);
    await stored.sweep();
  }

  const loaded = host.onDidLoad(() => {
    if (!hasBegun) {
      hasBegun = true;
      const done = (): void => (restoring = undefined);
      restoring = restore().then(done, done);
      // The stale ones must leave the file too, or they would be back with their hook.
      isUnstored = true;
    }
    change(() => {
      reports.keepOnly(reporting());
      for (const [key, collection] of collections)
        if (!host.hookAt(key) && collections.delete(key)) collection.dispose();
    });
  });
  const ended = host.onDidEnd(({ run, problems }) => {
    if (!run || !problems) return;
    change(async () => {
      const hook = host.hookAt(run.hook.key);
      if (hook && isReporting(hook)) await reports.replace(hook, run.event.files, problems);
    });
  });
  return vscode.Disposable.from(shown, loaded, ended, {
    dispose() {
      following?.dispose();
      for (const collection of collections.values()) collection.dispose();
    },
  });
}
