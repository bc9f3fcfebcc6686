// Which file a hook is run on by hand.
import * as vscode from 'vscode';
import { CodedError } from '../base/codes';
import { innermostFolder, isInside } from '../base/paths';
import type { EngineQuestions, LoadedHooks } from '../host/roles';
import type { Hook } from '../model/hooks/hook';
import { foldersOf } from '../model/hooks/scope';
import { traitsOf } from '../model/triggers';
import { plain } from './plain';
import { quickPick } from './quick-pick';
import type { RecentFiles } from './recent-files';
import { namesFile } from './reported/scope';

const MAX_RUNS = 200;
const MAX_SEARCHED = 20_000;
const MAX_OFFERED = 2000;

type Host = LoadedHooks & EngineQuestions;

interface Target {
  folder: string;
  file?: string;
}

/** The file counts only if it lies in a folder that the hook follows. */
export function targetFor(host: LoadedHooks, hook: Hook, file: string | undefined): Target {
  const folders = foldersOf(hook, host.config.folders);
  const own = file && innermostFolder(folders, file);
  if (own) return { folder: own, file };
  if (folders[0] === undefined)
    throw new CodedError('USAGE', 'Open a folder for the hook to run in.');
  return { folder: folders[0] };
}

/** A global hook follows every folder, and is run in the one where the user was last. */
export function folderFor(host: LoadedHooks, recent: RecentFiles, hook: Hook): string {
  const last = recent.files.find((file) => targetFor(host, hook, file).file);
  return targetFor(host, hook, last).folder;
}

export function isHookFile(host: LoadedHooks, file: string | undefined): boolean {
  return host.sources.some(({ path }) => path === file);
}

/**
 * The last file that the hook matches, or else the one that the user picks. A hook file is open
 * because the hook is being written, so it is never taken unasked. Undefined if the user backs out.
 */
export async function chooseTarget(
  host: Host,
  recent: RecentFiles,
  hook: Hook,
): Promise<Target | undefined> {
  const { source, hasFiles, fields } = traitsOf(hook.trigger);
  if (source === 'git' || hook.trigger === 'Stop' || !hasFiles)
    return { folder: folderFor(host, recent, hook) };
  const candidates = [...recent.files, ...(await filesOfRuns(host, hook)), ...filesInTabs()].filter(
    (file) => !isHookFile(host, file),
  );
  for (const file of await matching(host, hook, candidates)) {
    if (await exists(file)) return targetFor(host, hook, file);
  }
  if (!namesFile(hook) && !('file_path' in fields))
    return { folder: folderFor(host, recent, hook) };
  const placeHolder = plain(`Which file should ${hook.id} run on?`);
  const choice = await quickPick(choices(host, hook), { placeHolder });
  return choice && targetFor(host, hook, choice.file);
}

async function matching(host: Host, hook: Hook, files: string[]): Promise<string[]> {
  const answers = await Promise.all(
    foldersOf(hook, host.config.folders).map((folder) =>
      host.ask(
        'filesMatching',
        hook,
        folder,
        files.filter((file) => isInside(folder, file)),
      ),
    ),
  );
  const matched = new Set(answers.flat());
  return [...new Set(files)].filter((file) => matched.has(file));
}

/** These reach back past a reload of the window. */
async function filesOfRuns(host: Host, hook: Hook): Promise<string[]> {
  const runs = await host.ask('pastRuns', [...foldersOf(hook, host.config.folders)], MAX_RUNS);
  return runs.flatMap((run) =>
    run.hook === hook.id && run.hookFile === hook.source.path ? run.files.slice(0, 1) : [],
  );
}

function filesInTabs(): string[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === 'file' ? input.uri.fsPath : [],
    );
}

function exists(file: string): Thenable<boolean> {
  return vscode.workspace.fs.stat(vscode.Uri.file(file)).then(
    ({ type }) => (type & vscode.FileType.File) !== 0,
    () => false,
  );
}

async function choices(
  host: Host,
  hook: Hook,
): Promise<(vscode.QuickPickItem & { file?: string })[]> {
  const found = await Promise.all(
    foldersOf(hook, host.config.folders).map((folder) =>
      vscode.workspace.findFiles(
        new vscode.RelativePattern(folder, '**'),
        '**/{node_modules,.git}/**',
        MAX_SEARCHED,
      ),
    ),
  );
  const all = [...new Set(found.flat().map(({ fsPath }) => fsPath))].sort();
  const ordinary = all.filter((file) => !isHookFile(host, file));
  const matched = new Set(await matching(host, hook, ordinary));
  const others = [
    ...ordinary.filter((file) => !matched.has(file)),
    ...all.filter((file) => isHookFile(host, file)),
  ];
  return Object.entries({ 'Files that it matches': [...matched], 'Other files': others }).flatMap(
    ([label, files]) => [
      { label, kind: vscode.QuickPickItemKind.Separator },
      ...files
        .slice(0, MAX_OFFERED)
        .map((file) => ({ label: vscode.workspace.asRelativePath(file), file })),
    ],
  );
}
