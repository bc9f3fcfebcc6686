import { LIMITS } from '../base/limits';
import { decodeText } from '../base/text';
import type { Diagnostic, Problem } from '../model/hooks/diagnostic';
import type { HookFile, HookSource } from '../model/hooks/hook';
import { validate as accepts } from './accepts.generated';
import { readFilters } from './filters/read-filters';
import { JsonDocument } from './json-document';
import { readKition } from './kition';
import { normalize } from './normalize';
import { ruleProblems, type KnownNames } from './rules';
import { schemaProblems } from './schema-problems';
import { validate } from './validate.generated';

const MAX_PROBLEMS = 50;

export interface ParsedHookFile {
  /** Absent if any diagnostic is an error. */
  file?: HookFile;
  diagnostics: Diagnostic[];
  /** Gives lines to the problems that the engine finds when it compiles the file's patterns. */
  locate: (problems: Problem[]) => Diagnostic[];
}

/** Bytes to hooks and diagnostics. It does no I/O, and runs none of the file's patterns. */
export function parseHookFile(
  bytes: Uint8Array,
  source: HookSource,
  known: KnownNames = {},
): ParsedHookFile {
  const { text, problem } = decodeText(bytes);
  if (text === undefined) return rejectHookFile(source, `The file ${problem}`);
  const document = new JsonDocument(source.path, text);
  const locate = (problems: Problem[]): Diagnostic[] =>
    document
      .locate(problems.slice(0, MAX_PROBLEMS))
      .sort((a, b) => a.line - b.line || a.column - b.column);
  const reject = (problems: Problem[]): ParsedHookFile => ({
    diagnostics: locate(problems),
    locate,
  });

  const parsed = document.parse();
  if ('error' in parsed) return { diagnostics: [parsed.error], locate };
  const { value } = parsed;
  const kition = source.format === 'kition' ? readKition(value) : undefined;
  const { hooks } = kition ?? (Object(value) as { hooks?: unknown });
  if (Array.isArray(hooks) && hooks.length > LIMITS.hooksInFile) {
    const message = `The file has over ${LIMITS.hooksInFile} hooks. Merge some, with "files" globs.`;
    return reject([{ path: ['hooks'], message }]);
  }
  if (kition) {
    if (kition.problems.length > 0) return reject(kition.problems);
    const inOwnFormat = ({ path: [, index], message, warning }: Problem): Problem => ({
      warning,
      path: kition.hooks[Number(index)]?.path ?? [],
      message: message.replace(/^hooks\[\d+\]\./, 'The '),
    });
    const read = readFilters(
      kition.hooks.map(({ hook }) => hook),
      known.tools,
    );
    const diagnostics = locate(read.problems.map(inOwnFormat));
    if (read.problems.some(({ warning }) => !warning)) return { diagnostics, locate };
    const file = normalize({ hooks: read.hooks }, source);
    return { file, diagnostics, locate: (problems) => locate(problems.map(inOwnFormat)) };
  }
  if (!accepts(value)) {
    validate(value);
    return reject(schemaProblems(validate.errors ?? [], value));
  }
  const read = readFilters(value.hooks ?? [], known.tools);
  const problems = [...ruleProblems(value, source.scope, known), ...read.problems];
  const errors = problems.filter((problem) => !problem.warning);
  if (errors.length > 0) return reject(errors);
  return {
    file: normalize({ ...value, hooks: read.hooks }, source),
    diagnostics: locate(problems),
    locate,
  };
}

/** For a fault that belongs to no line. */
export function rejectHookFile(source: HookSource, message: string): ParsedHookFile {
  const diagnostics = new JsonDocument(source.path, '').locate([{ path: [], message }]);
  return { diagnostics, locate: () => [] };
}
