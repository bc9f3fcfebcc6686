// The building blocks of the hook file's schema.
import { Type } from '@sinclair/typebox';
import type {
  TInteger,
  TObject,
  TOptional,
  TProperties,
  TString,
  TUnsafe,
} from '@sinclair/typebox';
import { LIMITS } from '../../base/limits';

export const optional = Type.Optional.bind(Type);

export function text(description: string): TString {
  return Type.String({ pattern: '\\S', patternErrorMessage: 'Must not be empty.', description });
}

export function choice<const T extends string>(
  description: string,
  meanings: Record<T, string>,
): TUnsafe<T> {
  const [values, enumDescriptions] = [Object.keys(meanings), Object.values(meanings)];
  return Type.Unsafe<T>({ type: 'string', enum: values, enumDescriptions, description });
}

export function oneOrMany(description: string, items: object): TUnsafe<string | string[]> {
  const type = ['string', 'array'];
  return Type.Unsafe<string | string[]>({ type, pattern: '\\S', minItems: 1, items, description });
}

export function duration(minimum: number, description: string): TOptional<TInteger> {
  return whole(minimum, LIMITS.durationMs, description);
}

/** An object that refuses unknown keys, other than notes. */
export function strict<T extends TProperties>(properties: T, options: object = {}): TObject<T> {
  const notes = {
    $schema: optional(Type.String({ description: 'The address of this schema.' })),
    name: optional(Type.String({ description: 'A name for people to read.' })),
    description: optional(Type.String({ description: 'What this is for.' })),
  };
  const object = Type.Object(
    { ...properties, ...notes },
    { additionalProperties: false, patternProperties: { '^_': {} }, ...options },
  );
  return object as unknown as TObject<T>;
}

export const command = oneOrMany(
  'A string runs in a POSIX shell, on Windows too; an array runs without a shell. Variables such as ${file} are always literal text.',
  { type: 'string' },
);

export const shell = optional(
  choice(
    'What runs a command that is a string. Default: sh on every system, but cmd for a line under "windows" that has no variables.',
    {
      sh: '/bin/sh, and on Windows the POSIX shell that is built in.',
      bash: "Bash. On Windows it is git's.",
      cmd: 'cmd.exe, on Windows alone. The command can take no variables.',
      powershell: 'Windows PowerShell, and pwsh elsewhere. The command can take no variables.',
      pwsh: 'PowerShell 7. The command can take no variables.',
    },
  ),
);

export const windows = optional(
  strict(
    { command, shell },
    {
      description:
        'What to run instead on Windows. A string without variables runs in cmd.exe, unless "shell" names another.',
    },
  ),
);

export function whole(minimum: number, maximum: number, description: string): TOptional<TInteger> {
  return optional(Type.Integer({ minimum, maximum, description }));
}
