/** Variables that every template has, besides `${event.some.field}`. */
export const VARIABLES = [
  'workspaceFolder',
  'file',
  'relativeFile',
  'fileBasename',
  'fileBasenameNoExtension',
  'fileDirname',
  'fileExtname',
  'files',
  'relativeFiles',
  'commitHash',
  'commitMessage',
  'branch',
] as const;

const IN_PROMPTS = ['fileContent', 'diff', 'diagnostics', 'previousOutput'] as const;

export type Variable = (typeof VARIABLES)[number] | `event.${string}`;
export type PromptVariable = Variable | (typeof IN_PROMPTS)[number];

/** Literal text and variables, in order. */
type Template<Name> = (string | { variable: Name })[];

export const PLACEHOLDER = /\$\{([\w.]{1,200})\}/;

export function isVariable(name: string): name is Variable {
  return name.startsWith('event.') || (VARIABLES as readonly string[]).includes(name);
}

export function isPromptVariable(name: string): name is PromptVariable {
  return isVariable(name) || (IN_PROMPTS as readonly string[]).includes(name);
}

/** Any other `${name}` stays as text. */
export function parseTemplate<Name extends string>(
  text: string,
  isKnown: (name: string) => name is Name,
): Template<Name> {
  return text.split(PLACEHOLDER).map((part, index) => {
    if (index % 2 === 0) return part;
    return isKnown(part) ? { variable: part } : `\${${part}}`;
  });
}

/** The first variable in the text, if any. */
export function firstVariable(text: string): Variable | undefined {
  return parseTemplate(text, isVariable).find((part) => typeof part !== 'string')?.variable;
}
