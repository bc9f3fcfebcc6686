import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { RUN_MARK } from '../../src/model/runs/inherited-env';

/** A few rounds, since a process may fork between being found and being killed. */
const KILL = `for _ in 1 2 3 4 5; do look; [ "$found" ] || break; kill -9 $found; done`;

const BY_MARK = `
look() { found=$(grep -las "$mark=" /proc/[0-9]*/environ | cut -d/ -f3); }
mark=$1; read -r _; ${KILL}`;

/**
 * Prints the marked processes, those in the given groups, and all that descend from either. After a
 * colon come the groups that these lead, or led when they were last seen.
 */
const FAMILY = `
BEGIN { split(groups, list); for (at in list) led[list[at]] = 1 }
{ parent[$1] = $2; group[$1] = $3; if (index($0, mark "=") || $3 in led) ours[$1] = 1 }
END {
  do { grew = 0; for (pid in parent) if (!(pid in ours) && parent[pid] in ours) ours[pid] = grew = 1 } while (grew)
  for (pid in ours) { printf "%s ", pid; if (group[pid] in ours || group[pid] in led) kept[group[pid]] = 1 }
  printf ":"; for (id in kept) printf "%s ", id
}`;

/**
 * macOS hides the environment of its own programs, such as /bin/zsh, so they show no mark. They are
 * known by their parents instead, and each second their groups are noted, which outlast the parents.
 */
const BY_FAMILY = `
look() {
  seen=$(ps -axEww -o pid= -o ppid= -o pgid= -o command= | awk -v mark="$mark" -v groups="$groups" '${FAMILY}')
  found=\${seen%:*}; groups=\${seen#*:}
}
mark=$1; groups=; over=
trap 'over=1' USR1
exec 3<&0; { read -r _ <&3; kill -USR1 $$; } &
until [ "$over" ]; do sleep 1 & if wait $!; then look; else kill $!; fi; done
${KILL}`;

/**
 * Agents run each shell command in a session of its own, which outlives their process group. So
 * `work` gets a mark to put in the environment, and all that inherit it are killed afterwards. The
 * sweeper waits on a pipe, so it also acts when this worker, the engine or the host dies.
 */
export async function sweeping<T>(work: (mark: Record<string, string>) => Promise<T>): Promise<T> {
  if (process.platform === 'win32') return work({});
  const name = RUN_MARK + randomBytes(12).toString('hex');
  const script = process.platform === 'linux' ? BY_MARK : BY_FAMILY;
  const sweeper = spawn('/bin/sh', ['-c', script, 'agent-hooks', name], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(sweeper, 'spawn');
  const exited = once(sweeper, 'exit');
  try {
    return await work({ [name]: '1' });
  } finally {
    sweeper.stdin.destroy();
    await exited;
  }
}
