/** What a gate on a trigger can do, and what its failure means. */
export interface GateTraits {
  /** What a block does. Where this is absent, nothing can be blocked. */
  block?: 'refuse' | 'replaceResult' | 'goOn';
  /** The answers that count here, besides a block, messages and `continue`. */
  takes: readonly ('ask' | 'grant' | 'updatedInput' | 'updatedOutput' | 'result')[];
  /** The default of a hook's `timeoutMs`. */
  timeoutMs: number;
  /** The default of a hook's `onError`. */
  onError: 'block' | 'continue';
  /** What skipping a gate would let through. Where there is such a thing, none is ever skipped. */
  action?: 'call' | 'commit' | 'push';
  /** Whether a command blocks by any exit code but 0, as a linter does, and not only by 2. */
  anyExitBlocks?: boolean;
  /** Whether its gates see the staged text alone, and may stage their fixes to it. */
  judgesIndex?: boolean;
}

interface TriggerTraits {
  description: string;
  /** Other accepted names. Letter case and punctuation never matter. */
  aliases?: readonly string[];
  /** Only editor and disk events merge: each git or agent event gets its own run. */
  source: 'editor' | 'disk' | 'git' | 'agent';
  /** Whether its events name files, so that `files` can apply, and `matcher` to their paths. */
  hasFiles?: boolean;
  /** The field that `matcher` is tested against instead. */
  subject?: string;
  /** The keys of `when` that apply, besides `branches`. */
  when?: readonly ('languages' | 'saveReason' | 'failed' | 'severity')[];
  /** The fields that its events always have, each with its value when unknown. */
  fields: Record<string, unknown>;
  /** Set where a caller waits for the hooks' answer. */
  gate?: GateTraits;
  /** Whether git's hooks announce its events too, though git waits for none of its hooks. */
  isAnnounced?: boolean;
}

const FILE = {
  source: 'editor',
  hasFiles: true,
  when: ['languages'],
  fields: { file_path: '' },
} as const;
const SAVE = { ...FILE, when: ['languages', 'saveReason'] } as const;
const DISK = { ...FILE, source: 'disk' } as const;
const DEBUG = {
  source: 'editor',
  subject: 'session_name',
  fields: { session_name: '', debug_type: '' },
} as const;
const GIT = { source: 'git', hasFiles: true } as const;
const TOOL = { source: 'agent', hasFiles: true, subject: 'tool_name' } as const;
const AGENT_GATE = { takes: [], timeoutMs: 10_000, onError: 'continue' } as const;
const TOOL_GATE = { ...AGENT_GATE, block: 'refuse', action: 'call' } as const;
const GIT_GATE = {
  block: 'refuse',
  takes: [],
  timeoutMs: 60_000,
  onError: 'block',
  action: 'commit',
  anyExitBlocks: true,
} as const;
const tool = { tool_name: '', tool_input: {} };
const repository = { repository_root: '', branch: '' };
const subagent = { agent_id: '', agent_type: '' };

export const TRIGGERS = {
  FileSave: {
    description: 'A file was saved. Under `agent-hooks watch`, a file changed on disk.',
    aliases: ['onDidSaveTextDocument', 'fileEdited', 'PostFileSave', 'onSave', 'onFileSave'],
    ...SAVE,
  },
  FileWillSave: {
    description: 'The editor is about to save a file. The hook never delays the save.',
    aliases: ['onWillSaveTextDocument'],
    ...SAVE,
  },
  FileOpen: {
    description: 'A file was opened in a tab.',
    aliases: ['onDidOpenTextDocument'],
    ...FILE,
  },
  FileRename: {
    description: 'A file or a folder was renamed or moved in the editor.',
    aliases: ['onDidRenameFiles'],
    ...FILE,
    fields: { file_path: '', old_file_path: '' },
  },
  FileCreate: {
    description: 'A file appeared on disk, by any program.',
    aliases: ['fileCreated', 'PostFileCreate', 'onDidCreateFiles'],
    ...DISK,
  },
  FileChange: { description: "A file's content changed on disk, by any program.", ...DISK },
  FileDelete: {
    description: 'A file was removed from disk, by any program.',
    aliases: ['fileDeleted', 'PostFileDelete', 'onDidDeleteFiles'],
    ...DISK,
  },
  DiagnosticsChange: {
    description: "A file's errors or warnings changed.",
    aliases: ['onDidChangeDiagnostics'],
    ...FILE,
    when: ['languages', 'severity'],
    fields: { file_path: '', severity: 'none', error_count: 0, warning_count: 0 },
  },
  TaskEnd: {
    description: 'A task of the editor ended.',
    aliases: ['onDidEndTask'],
    source: 'editor',
    subject: 'task_name',
    when: ['failed'],
    fields: { task_name: '', exit_code: null },
  },
  TerminalCommandEnd: {
    description: "A command ended in the editor's terminal. Needs shell integration.",
    aliases: ['onDidEndTerminalShellExecution'],
    source: 'editor',
    subject: 'command',
    when: ['failed'],
    fields: { command: '', exit_code: null, output: '' },
  },
  DebugStart: {
    description: 'A debug session began.',
    aliases: ['onDidStartDebugSession'],
    ...DEBUG,
  },
  DebugEnd: {
    description: 'A debug session ended.',
    aliases: ['onDidTerminateDebugSession'],
    ...DEBUG,
  },
  WorkspaceOpen: { description: 'The folder was opened.', source: 'editor', fields: {} },
  Manual: {
    description: 'Only on request: the Run Hook command, or `agent-hooks run`.',
    aliases: ['userTriggered'],
    source: 'editor',
    hasFiles: true,
    fields: {},
  },
  GitCommit: {
    description: 'A commit was made, by any git client. Needs `allowGit` and `repositoryRoot`.',
    aliases: ['onCommit'],
    ...GIT,
    fields: { ...repository, commit_hash: '', commit_message: '' },
  },
  GitCheckout: {
    description: 'Another branch or commit was checked out. Needs `allowGit` and `repositoryRoot`.',
    ...GIT,
    fields: { ...repository, commit_hash: '', previous_branch: '' },
  },
  GitPull: {
    description:
      'A pull, a merge or a rebase brought other commits. Needs `allowGit` and `repositoryRoot`.',
    aliases: ['post-merge'],
    isAnnounced: true,
    ...GIT,
    fields: { ...repository, commit_hash: '' },
  },
  GitPreCommit: {
    description: 'A gate on the staged files, before a commit. Needs `agent-hooks install git`.',
    aliases: ['pre-commit'],
    ...GIT,
    fields: repository,
    gate: { ...GIT_GATE, judgesIndex: true },
  },
  GitCommitMessage: {
    description:
      "A gate on a commit's message, which it may rewrite in ${file}. Needs `agent-hooks install git`.",
    aliases: ['commit-msg'],
    ...GIT,
    fields: { ...repository, file_path: '', commit_message: '' },
    gate: GIT_GATE,
  },
  GitPrePush: {
    description: 'A gate on the commits that are being pushed. Needs `agent-hooks install git`.',
    aliases: ['pre-push'],
    ...GIT,
    fields: { ...repository, remote: '', remote_url: '', refs: [] },
    gate: { ...GIT_GATE, action: 'push' },
  },
  PreToolUse: {
    description: 'An agent is about to run a tool. A gate can block, rewrite or answer the call.',
    ...TOOL,
    fields: { ...tool, tool_use_id: '' },
    gate: { ...TOOL_GATE, takes: ['ask', 'updatedInput', 'result'], onError: 'block' },
  },
  PostToolUse: {
    description: "An agent's tool has run or failed. A gate can replace its result.",
    ...TOOL,
    when: ['failed'],
    fields: { ...tool, tool_use_id: '', tool_response: null, tool_output: '' },
    gate: { ...TOOL_GATE, block: 'replaceResult', takes: ['updatedOutput'] },
  },
  PermissionRequest: {
    description: 'An agent is about to ask you for permission. A gate can answer for you.',
    ...TOOL,
    fields: tool,
    gate: { ...TOOL_GATE, takes: ['grant', 'updatedInput'] },
  },
  UserPromptSubmit: {
    description: 'You sent an agent a prompt. A gate can block it, or add context.',
    source: 'agent',
    fields: { prompt: '' },
    gate: { ...AGENT_GATE, block: 'refuse' },
  },
  SessionStart: {
    description: "An agent's session began or resumed.",
    source: 'agent',
    subject: 'source',
    fields: { source: '' },
    gate: AGENT_GATE,
  },
  SessionEnd: {
    description: "An agent's session ended.",
    source: 'agent',
    subject: 'reason',
    fields: { reason: '' },
    gate: AGENT_GATE,
  },
  SubagentStart: {
    description: 'An agent started a subagent.',
    source: 'agent',
    subject: 'agent_type',
    fields: subagent,
    gate: AGENT_GATE,
  },
  SubagentStop: {
    description: 'A subagent finished. A block makes it go on.',
    source: 'agent',
    subject: 'agent_type',
    fields: { ...subagent, agent_transcript_path: '', stop_hook_active: false },
    gate: { ...AGENT_GATE, block: 'goOn' },
  },
  Notification: {
    description: 'An agent wants your attention.',
    source: 'agent',
    subject: 'notification_type',
    fields: { message: '', notification_type: 'info' },
    gate: AGENT_GATE,
  },
  PreCompact: {
    description: 'An agent is about to shorten its conversation.',
    source: 'agent',
    subject: 'trigger',
    fields: { trigger: '' },
    gate: { ...AGENT_GATE, block: 'refuse' },
  },
  Stop: {
    description: 'An agent finished its turn. A block makes it go on, at most 5 times in a row.',
    source: 'agent',
    hasFiles: true,
    fields: { stop_hook_active: false },
    gate: { ...AGENT_GATE, block: 'goOn' },
  },
} satisfies Record<string, TriggerTraits>;

export type Trigger = keyof typeof TRIGGERS;

export type AgentTrigger = {
  [Name in Trigger]: (typeof TRIGGERS)[Name]['source'] extends 'agent' ? Name : never;
}[Trigger];

export const TRIGGER_NAMES = Object.keys(TRIGGERS) as Trigger[];

export const AGENT_TRIGGERS = TRIGGER_NAMES.filter((name) => TRIGGERS[name].source === 'agent');

export const GATE_TRIGGERS = TRIGGER_NAMES.filter(isGateTrigger);

/** Each accepted spelling, in lower case and without punctuation. */
export const TRIGGER_SPELLINGS: ReadonlyMap<string, Trigger> = new Map(
  TRIGGER_NAMES.flatMap((trigger) =>
    [trigger, ...(traitsOf(trigger).aliases ?? [])].map((name) => [fold(name), trigger] as const),
  ),
);

export function parseTrigger(name: string): Trigger | undefined {
  return TRIGGER_SPELLINGS.get(fold(name));
}

export function traitsOf(trigger: Trigger): TriggerTraits {
  return TRIGGERS[trigger];
}

/** Undefined unless a caller waits for this trigger's hooks. */
export function gateOf(trigger: Trigger): GateTraits | undefined {
  return traitsOf(trigger).gate;
}

export function isGateTrigger(trigger: Trigger): boolean {
  return gateOf(trigger) !== undefined;
}

/** Whether its events can come from a caller on the socket. */
export function isCalledTrigger(trigger: Trigger): boolean {
  return isGateTrigger(trigger) || traitsOf(trigger).isAnnounced === true;
}

/** Whether its gates block on failing, unless they say otherwise. */
export function isGuardTrigger(trigger: Trigger): boolean {
  return gateOf(trigger)?.onError === 'block';
}

/** Whether its events are about one call of an agent's tool. */
export function isToolTrigger(trigger: Trigger): boolean {
  return traitsOf(trigger).subject === 'tool_name';
}

/** Whether git waits for this trigger's hooks. */
export function isGitGateTrigger(trigger: Trigger): boolean {
  return traitsOf(trigger).source === 'git' && isGateTrigger(trigger);
}

export function eventsMerge(trigger: Trigger): boolean {
  return ['editor', 'disk'].includes(TRIGGERS[trigger].source);
}

/** A name without its letter case and punctuation. */
export function fold(name: string): string {
  return name.replace(/[\W_]/g, '').toLowerCase();
}
