import { CodedError } from '../../src/base/codes';
import { notLiteral, parseShellTemplate, type Quoting } from '../../src/config/shell-template';
import { firstVariable, isVariable, parseTemplate } from '../../src/config/variables';
import type { Command, ShellName } from '../../src/model/hooks/actions';
import { StepFailure } from '../step';
import type { Variables } from '../variables';

/** A program and its arguments, or on Windows what to give one of its shells. */
export type CommandLine =
  string[] | { shell: 'cmd' | 'sh' | 'bash'; script: string; values: string[] };

/** What closes and reopens the surrounding quotes, and what goes between two values. */
const QUOTES: Record<Quoting, [before: string, between: string, after: string]> = {
  bare: ['"', '" "', '"'],
  double: ['', '" "', ''],
  single: [`'"`, '" "', `"'`],
  ansi: [`'"`, '" "', `"$'`],
  heredoc: ['', ' ', ''],
};

/** Without `variables`, the command is taken as written. */
export async function buildCommandLine(
  command: Command,
  variables: Variables | undefined,
  shell: ShellName = 'sh',
  platform: NodeJS.Platform = process.platform,
): Promise<CommandLine> {
  if (typeof command !== 'string')
    return checked(variables ? await expandArguments(command, variables) : command);
  const variable = variables && firstVariable(command);
  if (variable && shell !== 'sh' && shell !== 'bash')
    throw notLiteral(variable, `in a line for ${shell}`);
  if (shell === 'powershell' || shell === 'pwsh') {
    // Or PowerShell would turn a program's exit code, such as a gate's 2, into 1.
    const script = `${command}\nif (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }`;
    const encoded = Buffer.from(script, 'utf16le').toString('base64');
    const program = platform === 'win32' ? shell : 'pwsh';
    return [
      program,
      '-NoProfile',
      '-NonInteractive',
      '-OutputFormat',
      'Text',
      '-EncodedCommand',
      encoded,
    ];
  }
  const [script = '', ...values] = checked(
    variable ? await shellScript(command, variables) : [command],
  );
  if (platform === 'win32') return { shell, script, values };
  if (shell === 'cmd') {
    const message = 'There is no cmd here. Put this command and its "shell" under "windows".';
    throw new StepFailure(message, { isPermanent: true });
  }
  const program = shell === 'sh' ? '/bin/sh' : shell;
  return [program, '-c', script, ...(variable ? [program, ...values] : [])];
}

/** The values travel as arguments, and the script refers to them: they are never parsed as code. */
async function shellScript(command: string, variables: Variables): Promise<string[]> {
  const values: string[] = [];
  let script = '';
  for (const part of parseShellTemplate(command)) {
    if (typeof part === 'string') {
      script += part;
      continue;
    }
    const own = await variables.arguments(part.variable);
    const references = own.map((value) => `\${_hook${values.push(value)}}`);
    const [before, between, after] = QUOTES[part.quoting];
    if (references.length > 0) script += before + references.join(between) + after;
  }
  // Named copies still hold inside a function and after `set` or `shift`.
  const copies = values.map((_value, index) => `_hook${index + 1}=\${${index + 1}}; `).join('');
  return [`${copies}set --; ${script}`, ...values];
}

/** An argument that holds `${files}` is repeated for each file. */
async function expandArguments(command: string[], variables: Variables): Promise<string[]> {
  const expanded: string[][] = [];
  for (const argument of command) {
    const parts: string[][] = [];
    let copies = 1;
    for (const part of parseTemplate(argument, isVariable)) {
      const values = typeof part === 'string' ? [part] : await variables.arguments(part.variable);
      if (values.length !== 1) copies = values.length;
      parts.push(values);
    }
    const copy = (index: number): string => parts.map((part) => part[index] ?? part[0]).join('');
    expanded.push(Array.from({ length: copies }, (_unset, index) => copy(index)));
  }
  return expanded.flat();
}

function checked(words: string[]): string[] {
  if (!words.some((word) => word.includes('\0'))) return words;
  const message = 'A value holds a NUL, which no argument can. Read the event from stdin instead.';
  throw new CodedError('VALUE_NOT_LITERAL', message);
}
