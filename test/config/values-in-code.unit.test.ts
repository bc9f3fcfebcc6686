import { expect, test } from 'vitest';
import { likelyMistakes } from '../../src/config/likely-mistakes';

const warnings = (command) =>
  [...likelyMistakes({ id: 'it', trigger: 'FileSave', command })].map(({ message }) => message);

test.each([
  [`node -e "require('\${file}')"`],
  [`cd a && python3 -c 'open("\${file}")'`],
  ['ssh host cat ${file}'],
  [['node', '--eval', 'check("${file}")']],
  [['ssh', 'host', 'cat', '${file}']],
])('%j draws a warning, as the value becomes code', (command) => {
  expect(warnings(command)).toEqual([expect.stringContaining('${file} stands in code')]);
});

test.each([
  [`node -e "check(process.argv[1])" \${file}`],
  ['ssh host cat < ${file}'],
  ['ssh host deploy ${commitHash}'],
  [['node', '-e', 'check(process.argv[1])', '${file}']],
  [['node', '-c', '${file}']],
  ['ruby -c "${file}"'],
])('%j draws none', (command) => {
  expect(warnings(command)).toEqual([]);
});
