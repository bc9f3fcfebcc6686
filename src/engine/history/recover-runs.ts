import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../base/file-stats';
import { at, isObject, parseJson, textAt } from '../../base/json';
import { hasEnded, ownTag } from '../../base/process-tag';
import { liveFolders, workspaceStateFolder } from '../../base/state-folder';
import { hasLeftovers, leftoversOf } from '../../changes/recording/recover';
import { redactFileTraces } from '../../model/runs/live-run';
import type { RunRecord } from '../../model/runs/record';
import { Re2 } from '../../redaction/re2';
import { Redactor } from '../../redaction/redactor';
import { History } from './history';
import { JOURNAL_FILE, JOURNAL_VERSION } from './journal';

/** Moves the runs that killed hosts left in their journals to the history, and counts them. */
export async function recoverRuns(stateRoot: string, re2?: Re2): Promise<number> {
  const parent = liveFolders(stateRoot);
  const names = namesIn(parent).filter((name) => hasEnded(name.split('-', 1).join()));
  // What fails now, or was taken by another process, is left for the next start.
  const counts = await Promise.all(
    names.map((name) => recover(parent, name, stateRoot, re2).catch(() => 0)),
  );
  return counts.reduce((sum, count) => sum + count, 0);
}

/** It waits for nothing unless one of the runs was changing files. */
async function recover(
  parent: string,
  name: string,
  stateRoot: string,
  re2?: Re2,
): Promise<number> {
  // Under our own name no other process takes it, unless this one is killed too.
  const folder = join(parent, `${ownTag()}-${randomUUID()}`);
  fs.renameSync(join(parent, name), folder);
  const open = openRunsIn(join(folder, JOURNAL_FILE));
  for (const run of open.filter(({ attempts }) => attempts > 0)) {
    if (!hasLeftovers(stateRoot, run.workspaceFolder, run.id)) continue;
    const { traces, secrets = { patterns: [], builtIn: true } } = await leftoversOf(
      stateRoot,
      run.workspaceFolder,
      run.id,
    );
    const redactor = new Redactor(secrets, (re2 ??= new Re2()));
    Object.assign(
      run,
      redactFileTraces(traces, (text) => redactor.redact(text)),
    );
  }
  let count = 0;
  for (const workspace of new Set(open.map((run) => run.workspaceFolder))) {
    const history = new History(workspaceStateFolder(stateRoot, workspace));
    const own = new Map(
      open.filter((run) => run.workspaceFolder === workspace).map((run) => [run.id, run]),
    );
    // An outcome is stored before the journal hears of it.
    for (const { id } of history.read(0, own).records) own.delete(id);
    if (own.size > 0) history.append([...own.values()]);
    count += own.size;
  }
  fs.rmSync(folder, { recursive: true, force: true });
  return count;
}

function openRunsIn(path: string): RunRecord[] {
  const open = new Map<string | undefined, RunRecord>();
  for (const line of fs.existsSync(path) ? fs.readFileSync(path, 'utf8').split('\n') : []) {
    const entry = parseJson(line);
    if (at(entry, 'v') !== JOURNAL_VERSION) continue;
    const record = at(entry, 'record');
    if (isObject(record)) open.set(textAt(entry, 'id'), record as unknown as RunRecord);
    else open.delete(textAt(entry, 'id'));
  }
  return [...open.values()];
}
