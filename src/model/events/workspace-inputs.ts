// The events of the editor, the disk and git.
import type { BaseHookInput } from './base';

interface FileInput extends BaseHookInput {
  /** Absent in a `batch`, which has only `files`. */
  file_path: string;
  /** Only an editor knows it. */
  language_id?: string;
}

export interface FileSaveHookInput extends FileInput {
  hook_event_name: 'FileSave' | 'FileWillSave';
  /** Only an editor knows it. */
  save_reason?: 'manual' | 'auto';
}

export interface FileHookInput extends FileInput {
  hook_event_name: 'FileOpen' | 'FileCreate' | 'FileChange' | 'FileDelete';
}

export interface FileRenameHookInput extends FileInput {
  hook_event_name: 'FileRename';
  old_file_path: string;
}

export type Severity = 'error' | 'warning' | 'information' | 'hint';

export interface DiagnosticsChangeHookInput extends FileInput {
  hook_event_name: 'DiagnosticsChange';
  /** The worst that the file now has. */
  severity: Severity | 'none';
  error_count: number;
  warning_count: number;
}

export interface TaskEndHookInput extends BaseHookInput {
  hook_event_name: 'TaskEnd';
  task_name: string;
  /** Null if it was ended from outside. */
  exit_code: number | null;
}

export interface TerminalCommandEndHookInput extends BaseHookInput {
  hook_event_name: 'TerminalCommandEnd';
  command: string;
  /** Null if the shell gave none. */
  exit_code: number | null;
  /** Its last 16,000 characters, redacted. */
  output: string;
}

export interface DebugHookInput extends BaseHookInput {
  hook_event_name: 'DebugStart' | 'DebugEnd';
  session_name: string;
  debug_type: string;
}

interface GitInput extends BaseHookInput {
  /** The hook's `repositoryRoot`, made absolute. */
  repository_root: string;
  /** `HEAD` when no branch is checked out. */
  branch: string;
}

export interface GitCommitHookInput extends GitInput {
  hook_event_name: 'GitCommit';
  commit_hash: string;
  commit_message: string;
}

export interface GitCheckoutHookInput extends GitInput {
  hook_event_name: 'GitCheckout';
  commit_hash: string;
  previous_branch: string;
}

export interface GitPullHookInput extends GitInput {
  hook_event_name: 'GitPull';
  /** Where HEAD is after the pull, the merge or the rebase. */
  commit_hash: string;
}

export interface GitPreCommitHookInput extends GitInput {
  hook_event_name: 'GitPreCommit';
  /** The index that is being committed, which `git commit -a` keeps apart from the usual one. */
  index_file?: string;
  /** Set by `check --from` and `--all-files`: the commit or tree with which the working files are compared. */
  diff_from?: string;
  /** What the commit removes. A hook's `files` match these too, but the event's lack them. */
  deleted_files?: string[];
}

export interface GitCommitMessageHookInput extends GitInput {
  hook_event_name: 'GitCommitMessage';
  /** The file from which git will take the message. A gate may rewrite it. */
  file_path: string;
  /** What that file holds as the gate starts, without the comments that git will drop. */
  commit_message: string;
  /** The index that is being committed. */
  index_file?: string;
  /** What the commit removes. */
  deleted_files?: string[];
}

/** One ref that a push changes. */
export interface PushedRef {
  /** As the push names it, such as `refs/heads/main` or `HEAD`. Null for a deletion. */
  local_ref: string | null;
  /** Null for a deletion. */
  local_hash: string | null;
  remote_ref: string;
  /** Null if the remote does not have the ref yet. */
  remote_hash: string | null;
}

export interface GitPrePushHookInput extends GitInput {
  hook_event_name: 'GitPrePush';
  /** Its name, or its URL if it has none. */
  remote: string;
  remote_url: string;
  refs: PushedRef[];
}

/** What a caller may know of a git event. The repository tells the rest. */
export type KnownOfGitEvent = Partial<
  Pick<GitCommitMessageHookInput, 'index_file' | 'file_path' | 'commit_message'> &
    Pick<GitPrePushHookInput, 'remote' | 'remote_url' | 'refs'>
>;

export interface WorkspaceOpenHookInput extends BaseHookInput {
  hook_event_name: 'WorkspaceOpen';
}

export interface ManualHookInput extends BaseHookInput {
  hook_event_name: 'Manual';
  file_path?: string;
}

export type WorkspaceHookInput =
  | FileSaveHookInput
  | FileHookInput
  | FileRenameHookInput
  | DiagnosticsChangeHookInput
  | TaskEndHookInput
  | TerminalCommandEndHookInput
  | DebugHookInput
  | GitCheckoutHookInput
  | GitCommitHookInput
  | GitPullHookInput
  | GitPreCommitHookInput
  | GitCommitMessageHookInput
  | GitPrePushHookInput
  | WorkspaceOpenHookInput
  | ManualHookInput;
