import { expect, test } from 'vitest';
import { isCheckedAtLoad, parseShellTemplate } from '../../src/config/shell-template';

const lineOf = (text: string): string => text.replaceAll('@', '${file}');

test.each([
  ['eval echo @', 'in code'],
  ['A=1 command eval "echo $(cat @)"', 'in code'],
  ["if true; then /bin/bash -o pipefail -ec 'cat @'; fi", 'in code'],
  ['echo "`xargs "sh" -c "cat @"`"', 'in code'],
  ["trap 'cat @' EXIT", 'in code'],
  ['sh -e <<END\ncat @\nEND', 'in code'],
  ['bash <<< "cat @"', 'in code'],
  ['echo $((1 + @))', 'arithmetic'],
  ['echo "$(( $(echo @) ))"', 'arithmetic'],
  ['cat <<END\n$((@))\nEND', 'arithmetic'],
  ['((@))', 'arithmetic'],
  ['echo $[@]', 'arithmetic'],
  ['for ((i = @; ; )); do :; done', 'arithmetic'],
  ['[[ @ -gt 1 ]]', 'a number'],
  ['[[ -v @ ]]', 'a number'],
  ['let a=@', 'a number'],
  ['echo ${a:@}', 'a number'],
  ['echo ${a[@]}', 'a number'],
  ['a[@]=1', 'a number'],
  ["cat <<'END'\n@\nEND", 'quoted here-document'],
  ['cat <<@\na\n@', 'ends a here-document'],
])('a value that the shell would evaluate is refused at load: %#', (text, cause) => {
  expect(isCheckedAtLoad(lineOf(text))).toBe(true);
  expect(() => parseShellTemplate(lineOf(text))).toThrow(cause);
});

test.each(['echo a # @', 'echo \\@ "\\@"', 'echo $@', 'echo `echo \\@`'])(
  '%s has no variable',
  (text) => expect(parseShellTemplate(lineOf(text)).join('')).toBe(lineOf(text)),
);

test.each([
  'eval true > @',
  'sh script.sh @ <<END\n@\nEND',
  'grep -c sh <<END\n@\nEND',
  '[ @ -gt 1 ]',
  'echo let trap @',
])('%j is taken', (text) => {
  expect(parseShellTemplate(lineOf(text))).toContainEqual(
    expect.objectContaining({ variable: 'file' }),
  );
});

test.each([
  'eslint --fix @',
  'sh check.sh -v @',
  'grep -Hn TODO "@" || true',
  '[ -f @ ] && cat $(dirname @)',
])('%s need not be parsed at load', (text) => expect(isCheckedAtLoad(lineOf(text))).toBe(false));

test('a line that nests without end is kept from the host, and refused when it runs', () => {
  const line = lineOf(`eval ${'$('.repeat(200)}@${')'.repeat(200)}`);
  expect(isCheckedAtLoad(line)).toBe(false);
  expect(() => parseShellTemplate(line)).toThrow('nests too deeply');
});

test('a value may not be printed into a shell, though the file that it names may be', () => {
  for (const script of ['echo lint ${file} | sh', 'printf %s "${file}" | sort | /bin/bash; ls']) {
    expect(isCheckedAtLoad(script)).toBe(true);
    expect(() => parseShellTemplate(script)).toThrow('another shell');
  }
  for (const script of ['cat ${file} | sh', 'echo ${file} | sh check.sh'])
    expect(parseShellTemplate(script)).toContainEqual({ variable: 'file', quoting: 'bare' });
});
