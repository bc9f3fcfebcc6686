// Stopping the machine, or the services that it runs. A restart of a service passes, as that comes back.
import { has, says } from '../../shell/options';
import type { Command } from '../../shell/reading';
import { byEachName } from '../../shell/table';
import { LEAVE_TO_USER, type Rule } from '../objection';

const MACHINE = { harm: 'would stop the machine, or all that runs on it', instead: LEAVE_TO_USER };
const SERVICE = {
  harm: "would stop or disable one of the machine's services",
  instead: LEAVE_TO_USER,
};
const POWERS_DOWN =
  /^(?:poweroff|halt|(?:soft-)?reboot|kexec|suspend.*|hibernate|hybrid-sleep|sleep|rescue|emergency|isolate)$/;
const STOPS =
  /^(?:(?:force-)?stop|disable|mask|kill|freeze|down|off|del|delete|remove|unload|bootout)$/;
/** Ending one of these by name is stopping its service by other means. */
const DAEMONS =
  /^(?:init|systemd(?:-.+)?|launchd|sshd|dockerd|containerd|crond?|dbus-daemon|NetworkManager|Xorg|WindowServer|loginwindow)$/;

const verbAt =
  (...places: number[]): Rule =>
  ({ operands }) =>
    places.some((place) => STOPS.test(operands[place] ?? '')) && SERVICE;

const systemctl: Rule = (command) => {
  const [verb = ''] = command.operands;
  if (has(command, 'root')) return undefined;
  if (POWERS_DOWN.test(verb)) return MACHINE;
  // The user's own units are often the program that is being worked on.
  return STOPS.test(verb) && { ...SERVICE, isDoubtful: has(command, 'user') };
};

/** Process 1 starts all others, and -1 stands for every process. */
function killsAll({ args }: Command): boolean {
  const [first = '', ...rest] = args;
  const targets = /^-[sn]$/.test(first) ? rest.slice(1) : first.startsWith('-') ? rest : args;
  const isGentle = args.some((word) => /^-?(?:SIG)?(?:USR[12]|HUP)$/.test(word));
  return (
    !/^-[0lL]$/.test(first) && (targets.includes('-1') || (targets.includes('1') && !isGentle))
  );
}

const RULES = byEachName<Rule>({
  systemctl,
  shutdown: (command) => !has(command, 'c', 'k', 'show') && !says(command, '/a') && MACHINE,
  'reboot poweroff halt killall5': () => MACHINE,
  'init telinit': ({ operands: [level = ''] }) => /^[016sS]$/.test(level) && MACHINE,
  kexec: (command) => has(command, 'e', 'exec') && MACHINE,
  loginctl: ({ operands: [verb = ''] }) =>
    (POWERS_DOWN.test(verb) || /^(?:terminate|kill)-/.test(verb)) && MACHINE,
  pmset: (command) => says(command, 'sleepnow') && MACHINE,
  wsl: (command) => has(command, 'shutdown', 'terminate', 'unregister') && MACHINE,
  osascript: ({ args }) =>
    /"(?:System Events|Finder|loginwindow)" to (?:shut down|restart|sleep|log out)/i.test(
      args.join(' '),
    ) && MACHINE,
  kill: (command) => killsAll(command) && MACHINE,
  'pkill killall': ({ operands, args }) =>
    !args.some((word) => /^-(?:0|1|(?:SIG)?HUP)$/.test(word)) &&
    operands.some((name) => DAEMONS.test(name)) &&
    SERVICE,
  launchctl: (command) => (says(command, 'reboot') ? MACHINE : verbAt(0)(command)),
  'service rc-service invoke-rc.d update-rc.d chkconfig sysv-rc-conf': verbAt(1),
  'rc-update sv initctl rcctl svcadm supervisorctl ufw': verbAt(0),
  'snap net sc': ({ operands: [verb = ''] }) => /^(?:stop|disable)$/.test(verb) && SERVICE,
  brew: (command) => command.operands[0] === 'services' && verbAt(1)(command),
});

const initScript: Rule = (command) =>
  /^(?:\/usr\/local)?\/etc\/(?:init|rc)\.d\//.test(command.name) && verbAt(0)(command);

export function machineRule(program: string): Rule {
  return RULES.get(program) ?? initScript;
}
