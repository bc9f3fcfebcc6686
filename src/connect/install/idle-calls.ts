// Shell for the launcher, which ends it early when a call of git has nothing to do. It decides only the
// usual cases, and any doubt goes to the client. An agent's call always goes on, as its turn is to be kept.
import { posixPath } from '../../base/paths';
import { KEPT_ENDINGS, keptHookFiles } from '../../base/state-folder';
import { hookFileIn, sourcesIn } from '../../config/locations';
import { GIT_HOOK_NAMES, GIT_HOOKS } from '../git-hooks';
import { namesInvalidFiles, triggerPattern } from '../git-hooks/trigger-pattern';
import { shellWord } from './shell-word';

/** From a workspace, or from the home folder. */
const HOOK_FILES = sourcesIn('.', 'workspace').map(({ path }) => posixPath(path));
/** The variable that `os.homedir` reads. */
const HOME = process.platform === 'win32' ? '$USERPROFILE' : '$HOME';

export function idleCalls(stateRoot: string): string {
  return `${helpers(stateRoot)}
[ "$1 $2" = 'dispatch git' ] && ${gitHookIsIdle()}`;
}

/**
 * `is_absent` fails for a file that may be there, as one in a folder that cannot be searched is.
 * `find_kept` sets `$hooks_kept` to where the state folder mirrors a folder, as `lastValidCopy` does.
 * `is_whole` fails in a checkout that may be sparse, whose hook file may be only in git's index.
 */
function helpers(stateRoot: string): string {
  const kept = shellWord(keptHookFiles(stateRoot));
  const lacks = (ending: string): string =>
    HOOK_FILES.map((file) => `[ ! -e "$hooks_kept/${file}${ending}" ]`).join(' && ');
  const filesIn = (folder: string, ending = ''): string =>
    HOOK_FILES.map((file) => `"${folder}/${file}${ending}"`).join(' ');
  return `is_absent() {
  [ ! -e "$1" ] && [ ! -L "$1" ] && { [ -x "\${1%/*}" ] || { [ ! -e "\${1%/*}" ] && [ ! -L "\${1%/*}" ]; }; }
}
can_search() { [ -d "$1" ] && [ -x "$1" ]; }
find_kept() {
  case $1 in
    */.. | */../*) return 1 ;;
    /*) hooks_kept=${kept}$1 ;;
    ?:*) hooks_kept=${kept}/\${1%%:*}\${1#?:} ;;
    *) return 1 ;;
  esac
}
is_whole() {
  [ ! -f "$1/.git" ] && [ ! -e "$1/.git/info/sparse-checkout" ] &&
    { [ -e "$1/.git" ] || [ "$1" -ef "$1/.." ] || is_whole "$1/.."; }
}
is_known_valid() {
  find_kept "$1" && for hooks_file in ${HOOK_FILES.join(' ')}; do
    hooks_mark=$hooks_kept/$hooks_file${KEPT_ENDINGS.loaded}
    [ ! -f "$1/$hooks_file" ] || { [ -e "$hooks_mark" ] && [ ! "$1/$hooks_file" -nt "$hooks_mark" ]; } || return
  done
}
never_mentions() {
  hooks_pattern=$1 hooks_folder=$2
  set --
  [ -f "$hooks_folder/${posixPath(hookFileIn('.'))}" ] || is_whole "$hooks_folder" || return
  for hooks_folder in "$hooks_folder" "${HOME}"; do
    can_search "$hooks_folder" && find_kept "$hooks_folder" && ${lacks(KEPT_ENDINGS.lost)} || return
    for hooks_file in ${filesIn('$hooks_folder')} ${filesIn('$hooks_kept', KEPT_ENDINGS.valid)}; do
      if [ -f "$hooks_file" ]; then set -- "$@" "$hooks_file"; else is_absent "$hooks_file" || return; fi
    done
  done
  [ $# = 0 ] || { LC_ALL=C grep -aqiE -e "$hooks_pattern" "$@" 2>/dev/null; [ $? = 1 ]; }
}`;
}

/** For a workspace at the top of the work tree that git is in, whose files do not name the trigger. */
function gitHookIsIdle(): string {
  const cases = GIT_HOOK_NAMES.map((name) => {
    const { trigger } = GIT_HOOKS[name];
    const pattern = shellWord(triggerPattern(trigger));
    const ifValid = namesInvalidFiles(trigger)
      ? `is_known_valid "$5" && is_known_valid "${HOME}" && `
      : '';
    return `    ${name}) ${ifValid}never_mentions ${pattern} "$5" && exit ;;`;
  });
  return `[ "$4" = --workspace ] && [ "$5" -ef . ] 2>/dev/null && case $3 in
${cases.join('\n')}
  esac`;
}
