// @module-tag posix
// Event data never becomes syntax, as real shells see it.
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createEvent } from '../../src/model/events/event';
import { buildCommandLine } from '../../workers/process/command-line';
import { Variables } from '../../workers/variables';
import { search } from '../support/search';
import { shellWords, V } from '../support/shell-lines';

const values = fc.string({
  unit: fc.constantFrom(...' \'"`$(){}[]\\*;\n#!-a😀', '$(echo ran)', '`echo ran`', '\nEND\n'),
});

async function printed(line, v, shell) {
  const event = createEvent({ hook_event_name: 'Manual', v }, { folder: '/' });
  const [program, ...args] = await buildCommandLine(line, new Variables(event), shell);
  return execFileSync(program, args, { encoding: 'utf8' });
}

test.each(['sh', 'bash'])('any value reaches %s as literal text, wherever it stands', (shell) =>
  fc.assert(
    fc.asyncProperty(shellWords, values, async ({ source, meaning }, v) => {
      expect(await printed(`printf '[%s]' ${source} # ${V}`, v, shell)).toBe(
        `[${meaning.replaceAll(V, () => v)}]`,
      );
    }),
    search(100),
  ),
);

test.each([
  [`printf %s $'\\t${V}\\t'`, '\t* $a\t'],
  [`printf '[%s]' {a,${V}}`, '[a][* $a]'],
  [`cat <(printf %s ${V}) - <<< ${V}`, '* $a* $a\n'],
  [`[[ $(printf %s ${V} | wc -c) -eq 4 && ${V} == ${V} ]] && printf yes`, 'yes'],
  [`sh -c 'printf %s "$1"' sh ${V}`, '* $a'],
  [`printf %s "\`printf %s \\"${V}\\"\`"`, '* $a'],
])('in bash, %s keeps the value whole', async (line, expected) => {
  expect(await printed(line, '* $a', 'bash')).toBe(expected);
});
