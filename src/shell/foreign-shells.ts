// PowerShell and cmd.exe are not parsed. These are the few lines of theirs that can be understood anyway.
import type { Command } from './reading';
import { setOf } from './table';

export const FOREIGN_SHELLS = setOf('pwsh powershell cmd');
/** Programs, plain words and quotes mean the same there as in Bash. */
export const PLAIN_LINE = /^[\w\s./:=,'"&;|-]*$/;
/** A command of the shell itself, whose arguments we cannot sort. */
export const FOREIGN_WORD =
  /^(?:[a-z]+-[a-z]+|del|erase|rd|rmdir|ri|rm|copy|cpi|move|mi|ren|type|gc|sc|ac|clc|ni|iex|icm|sls|sl|chdir|start|saps|format)$/i;
/** These neither change a file nor show what is in one. */
const LOOKS =
  /^(?:Get-(?:ChildItem|Item|Process|Service|Command|Date|Location|NetTCPConnection)|Test-(?:Path|Connection|NetConnection)|(?:Select|Sort|Measure|Where|Group)-Object|Format-(?:Table|List)|Out-(?:String|Null)|Write-(?:Host|Output)|Start-Sleep|Resolve-Path)(?:\s|$)/i;

/** Whether a line of PowerShell only looks around. It has no expression, block or redirection. */
export function onlyLooks(line: string): boolean {
  return (
    /^[\w\s.\\/:=,*'";|-]*$/.test(line) &&
    line.split(/[;|\r\n]/).every((part) => part.trim() === '' || LOOKS.test(part.trim()))
  );
}

/** What such a shell would run, as a line for Bash. Undefined if that cannot be told. */
export function foreignScript({ args }: Command): string | undefined {
  const at = args.findIndex((word) => /^(?:-c|-command|-file|\/\/?c)$/i.test(word));
  if (at < 0) return args.length === 1 && /^--?version$/i.test(args[0] ?? '') ? '' : undefined;
  if (
    !args.slice(0, at).every((word) => /^(?:-no\w+|-ExecutionPolicy|Bypass|\/[dsq])$/i.test(word))
  )
    return undefined;
  const line = args.slice(at + 1).join(' ');
  // No guard sees into a script on disk.
  if (/^-file$/i.test(args[at] ?? '')) return /\.ps1$/i.test(args[at + 1] ?? '') ? '' : undefined;
  if (onlyLooks(line)) return '';
  const programs = line.split(/[;|&\r\n]/).map((part) => part.trim().split(/\s/)[0] ?? '');
  const isOwn = (word: string): boolean =>
    FOREIGN_WORD.test(word) ||
    /^(?:call|for|if|rename|xcopy|robocopy)$/i.test(word) ||
    !/^\w*$/.test(word);
  return PLAIN_LINE.test(line) && !programs.some(isOwn) ? line : undefined;
}
