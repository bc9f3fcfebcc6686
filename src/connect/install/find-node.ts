import { statSync } from 'node:fs';
import { engines } from '../../../package.json';
import { posixPath } from '../../base/paths';
import { TERMINAL_PATH_FILE } from '../git-hooks/terminal-path';
import { shellWord } from './shell-word';

export const MIN_NODE = Number(/\d+/.exec(engines.node)?.[0]);

/** A folder's name that an upgrade changes: a version, a build's hash or a revision. */
const VERSIONED = /\d+\.\d+|[\da-f]{32}|^\d+$/;

/** The folders of version managers and of the system, for a caller whose PATH has none of them. */
const USUAL_FOLDERS = [
  '"${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin',
  '"$HOME"/.local/share/fnm/node-versions/*/installation/bin',
  '"$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin',
  '"$HOME"/.asdf/installs/nodejs/*/bin',
  '"$HOME"/.local/share/mise/installs/node/*/bin',
  '"$HOME"/.volta/tools/image/node/*/bin',
  '/opt/homebrew/bin',
  '/home/linuxbrew/.linuxbrew/bin',
  '/usr/local/bin',
  '/usr/bin',
];

/**
 * Shell that defines `find_node`, which sets `$hooks_node` to a Node that is recent enough, or fails.
 * It tries the caller's PATH, the PATHs that `install git` kept, the other versions beside the Node
 * that wrote the launcher, and the usual folders. A relative folder could be a workspace's, and is skipped.
 */
export function findNode(stateRoot: string): string {
  const usual = USUAL_FOLDERS.map((folder) => `${folder}/node`);
  return `is_node() {
  case $1 in /*) [ -f "$1" ] && [ -x "$1" ] ;; *) false ;; esac || return
  hooks_node=$1 hooks_version=$("$1" --version 2>/dev/null </dev/null)
  hooks_version=\${hooks_version%%.*}
  [ "\${hooks_version#v}" -ge ${MIN_NODE} ] 2>/dev/null
}
has_node_on() { is_node "\${1%%:*}/node" || { [ "\${1#*:}" != "$1" ] && has_node_on "\${1#*:}"; }; }
find_node() {
  has_node_on "$PATH" && return
  for hooks_file in ${shellWord(stateRoot)}/*/${TERMINAL_PATH_FILE}; do
    [ -f "$hooks_file" ] && { IFS= read -r hooks_path <"$hooks_file"; has_node_on "$hooks_path"; } && return
  done
  for hooks_file in ${[...otherVersions(process.execPath), ...usual].join(' ')}; do
    is_node "$hooks_file" && return
  done
  return 1
}`;
}

/** A glob for this program in other versions, if its path holds one and no stranger can add another. */
function otherVersions(program: string): string[] {
  const parts = posixPath(program).split('/');
  const index = parts.slice(0, -1).findLastIndex((part) => VERSIONED.test(part));
  if (index < 1) return [];
  const [parent, rest] = [parts.slice(0, index).join('/'), parts.slice(index + 1).join('/')];
  const [around, own] = [`${parent}/`, program].map((path) =>
    statSync(path, { throwIfNoEntry: false }),
  );
  // Else the folder is one like /tmp or /home.
  const isSafe = around !== undefined && around.uid === own?.uid && (around.mode & 0o002) === 0;
  return isSafe ? [`${shellWord(`${parent}/`)}*${shellWord(`/${rest}`)}`] : [];
}
