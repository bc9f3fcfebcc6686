// Each of git's hooks runs a script in the git folder, with a line for each workspace that has installed.
import { shellWord } from '../install/shell-word';
import { GIT_HOOKS, type GitHookName } from '.';

/** Tells the client which list called it. */
export const LIST_VARIABLE = 'AGENT_HOOKS_LIST';

const REMEDY = "Run 'agent-hooks install git', or open this folder in an editor with Agent Hooks.";

export function listNameOf(name: GitHookName): string {
  return `agent-hooks-${name}`;
}

/** Shell that runs a command with the list in `$f`. It holds no path, so it can be committed. */
export function ifInstalled(name: GitHookName, command: string): string {
  return `f="$(git rev-parse --git-common-dir)/${listNameOf(name)}"; [ ! -f "$f" ] || ${command}`;
}

/** The line that makes a shell hook run the list. */
export function lineFor(name: GitHookName): string {
  const { argumentCount, readsStdin } = GIT_HOOKS[name];
  const run = argumentCount > 0 ? 'sh "$f" "$@"' : 'sh "$f"';
  // The rest of the script needs stdin too. Its copy is opened twice, and removed before a gate runs.
  const sharing = `{ t=$(mktemp) && cat >"$t" && exec <"$t" && { rm "$t" && ${run}; } <"$t"; }`;
  return `${ifInstalled(name, readsStdin ? sharing : run)} || exit $? # agent-hooks\n`;
}

/**
 * Shell to put before `ifInstalled`, which spares its call of git in a usual clone. git runs its hooks
 * at the top of the work tree, and sets one of these variables whenever `.git` is not its folder.
 */
export function unlessInUsualPlace(name: GitHookName): string {
  return `f=.git/${listNameOf(name)}; [ -z "\${GIT_DIR-}\${GIT_COMMON_DIR-}" ] && [ -f "$f" ] || `;
}

/** If the state folder is lost, as in a rebuilt container, the command line stands in, and its host writes a new launcher. */
export function listLine(name: GitHookName, launcher: string, workspace: string): string {
  const { argumentCount, readsStdin, onlyIf } = GIT_HOOKS[name];
  // The first line reads stdin for all.
  const input = readsStdin
    ? `: "\${agent_hooks_in=$(cat)}"; printf '%s\\n' "$agent_hooks_in" | `
    : '';
  const call = `dispatch git ${name} --workspace ${shellWord(workspace)}${argumentCount > 0 ? ' "$@"' : ''}`;
  const gone = `echo "Agent Hooks cannot run its ${name} hooks: $hooks_launcher is gone. ${REMEDY}" >&2; exit 1`;
  const find = `hooks_launcher=${shellWord(launcher)}; [ -x "$hooks_launcher" ] || { command -v agent-hooks >/dev/null && hooks_launcher=agent-hooks; } || { ${gone}; }`;
  const run = `${find}; ${input}${LIST_VARIABLE}="$0" "$hooks_launcher" ${call} || exit $?`;
  return onlyIf === undefined ? `${run}\n` : `if ${onlyIf}; then ${run}; fi\n`;
}

export function linesOf(list: string): { line: string; workspace: string }[] {
  return list.split(/(?<=\n)/).flatMap((line) => {
    const word = / --workspace ((?:'[^']*'|\\'|[^\s'\\])+)/.exec(line)?.[1];
    const workspace = word?.replace(/^'|'$/g, '').replaceAll(`'\\''`, "'");
    return workspace === undefined ? [] : { line, workspace };
  });
}
