// One look at one folder: who made each change, what waits, and what stays in force meanwhile.
import type { Writer } from '../../model/contracts/engine-questions';
import type { GateCode } from '../../model/hooks/hook';
import { traitsOf } from '../../model/triggers';
import type { LoadedFile } from '../loading/loaded-file';
import type { Approvals } from './approvals';
import { arrivalsIn, type Arrival } from './arrival';
import { noteInherited, whoChangedInherited, withInstalled } from './inherited';
import { partsOnDisk, type Inventory } from './inventory';
import { judge, noteApproved, type AskGit } from './judge';
import { codeOf } from './kept-code';
import { protectionsIn } from './protections';
import { partsOf, settle, type AskWriter, type Staying } from './settle';

export interface FolderReview {
  base: string;
  record: Approvals;
  inventory: Inventory;
  staying: Staying[];
  arrivals: Arrival[];
  /** By hook key, for the hooks on an agent's trigger that have code. */
  code: Map<string, GateCode>;
  /** As in `Folder`. */
  inheritedBy?: Writer;
}

interface Reviewing {
  files: LoadedFile[];
  /** As the last review found it. */
  before: Inventory | undefined;
  approvesAll: boolean;
  askGit: AskGit;
  askWriter: AskWriter;
  failed(error: unknown): void;
}

export async function reviewFolder(
  { base, record, inventory }: Pick<FolderReview, 'base' | 'record' | 'inventory'>,
  reviewing: Reviewing,
): Promise<FolderReview> {
  const { files, before } = reviewing;
  const questions = withInstalled(inventory.inheritance, reviewing);
  const { askGit, askWriter } = questions;
  const approvesAll = reviewing.approvesAll || record.seenAt === undefined;
  const inheritedBy = approvesAll
    ? 'person'
    : await whoChangedInherited(inventory, record, questions);
  if (inheritedBy) noteInherited(inventory.inheritance, record);
  if (approvesAll) {
    const present = [...partsOnDisk(files), ...inventory.pieces.flatMap(({ parts }) => parts)];
    for (const part of present) record.approved.add(part);
  } else {
    if (record.kept === undefined) approveEarlierGates(inventory, record);
    if (inventory.hooks.length > 0 || inventory.turnsOff)
      await judge(inventory, before, record, askGit, inheritedBy);
  }
  noteApproved(inventory, record);
  const folder = { sources: files.map(({ source }) => source), inventory, record, inheritedBy };
  const staying = await settle(folder, approvesAll ? undefined : askWriter);

  const code = new Map<string, GateCode>();
  for (const { hook, files } of inventory.hooks)
    // An agent may work in a linked worktree, whose own copy of the code nobody has approved.
    if (traitsOf(hook.trigger).source === 'agent' && files.length > 0)
      code.set(hook.key, { root: base, names: files.map(({ title }) => title) });
  const unapproved = [...inventory.files.values()].flatMap(({ title, parts }) =>
    parts.every((part) => record.approved.has(part)) ? [] : title,
  );
  for (const { gate, protection } of staying) {
    if (!gate || protection.files.length === 0) continue;
    const store = storeOf(record);
    // Without its copy the gate fails, which is better than to run what nobody approved.
    const missing = { root: store, names: protection.files.map(({ name }) => name) };
    const found = await codeOf(protection, base, store, unapproved).catch((error: unknown) =>
      reviewing.failed(error),
    );
    code.set(gate.key, found ?? missing);
  }
  return {
    base,
    record,
    inventory,
    staying,
    code,
    inheritedBy,
    arrivals: arrivalsIn(folder, staying),
  };
}

/** The folder for the copies of approved code. */
export function storeOf({ path }: Approvals): string {
  return path.replace(/\.json$/, '');
}

/** An earlier release put git's gates in force and told the person, so an upgrade must not take them away. */
function approveEarlierGates(inventory: Inventory, { approved, arrived }: Approvals): void {
  for (const part of protectionsIn(inventory).flatMap(partsOf))
    if (arrived.has(part)) approved.add(part);
}
