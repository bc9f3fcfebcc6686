import { messageOf } from '../../base/codes';
import { compileGlobs, KnownGlobs } from '../../base/glob';
import { isPlainGlob, isPlainRegex } from '../../config/plain-patterns';
import type { Patterns } from '../../model/contracts/engine-questions';
import { formatPath, type JsonPath, type Problem } from '../../model/hooks/diagnostic';
import { secretPatternProblem } from '../../redaction/pattern';
import type { Re2 } from '../../redaction/re2';
import { matcherProblem } from './matcher';

/** The last step of validation: everything in a hook file that has to be compiled. */
export function checkPatterns({ secretPatterns, hooks }: Patterns, re2: Re2): Problem[] {
  const problems: Problem[] = [];
  const known = new KnownGlobs();
  const report = (path: JsonPath, problem: string | undefined): void => {
    if (problem !== undefined) problems.push({ path, message: `${formatPath(path)} ${problem}` });
  };
  for (const [index, source] of secretPatterns.entries()) {
    if (!isPlainRegex(source)) report(['secretPatterns', index], secretPatternProblem(source, re2));
  }
  for (const [index, { matcher, when, ...globs }] of hooks.entries()) {
    if (matcher !== undefined && !isPlainRegex(matcher))
      report(['hooks', index, 'matcher'], matcherProblem(matcher, re2));
    for (const key of ['files', 'reads', 'writes', 'except'] as const) {
      const list = globs[key];
      if (list) report(['hooks', index, key], globProblem(list, known));
    }
    if (when?.branches)
      report(['hooks', index, 'when', 'branches'], globProblem(when.branches, known));
  }
  return problems;
}

function globProblem(globs: string[], known: KnownGlobs): string | undefined {
  try {
    compileGlobs(
      globs.filter((glob) => !isPlainGlob(glob)),
      known,
    );
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
