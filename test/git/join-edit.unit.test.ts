import { expect, test } from 'vitest';
import { joinSave } from '../../src/git/aside/join-edit';

const content = (text) => ({ bytes: Buffer.from(text.replaceAll('|', '\n')), mode: 0o100644 });

test.each([
  ['goes on in a new line', '1|2|', '1|mi|2|', '1|mine|2|', '1|mine|2|'],
  ['goes on after it', '1|2|', '1|a|2|', '1|a|b|2|', '1|a|b|2|'],
  ['goes on inside a changed line', 'f()|2|', 'f(a)|2|', 'f(a, b)|2|', 'f(a, b)|2|'],
  ['is typed elsewhere in the staged text', '1|2|3|', '1|a|2|3|', '1|2|b|3|', '1|a|2|b|3|'],
  ['lacks some of it', '1|2|', '1|mine|2|', '1|mind|2|', undefined],
  ['has a line that it removed', '1|2|3|4|', '1|a|2|4|', '1|ab|2|3|4|', undefined],
  ['was formatted', 'f( 1 )|', 'f( 1 )|f( 2 )|', 'f(1);|f(2);|// 3|', 'f(1);|f(2);|// 3|'],
  ['was formatted in its midst', '1|2|', "1|f('a')|2|", '1|f("a");|2|', '1|f("a");|2|'],
  ['typed on, and was formatted', 'f( 1 )|', 'f( 1 )|a|f(', 'f(1);|a;|f(2);|', 'f(1);|a;|f(2);|'],
  ['has it, and changes the line above', '1|', '1|mine|', 'one|mine|', 'one|mine|'],
  ['has it, and changes the line below', '1|2|', '1|mine|2|', '1|mine|two|', '1|mine|two|'],
  ['has its line, and lacks its indent', '1|2|', ' 1|2|a|', '1|2|a|', ' 1|2|a|'],
  ['has its line, and lacks its removal', '1|2|3|', '2|3|a|', '1|2|3|a|', '2|3|a|'],
  ['has a line once that it has twice', '1|2|', 'a|1|2|a|', '1|2|a|', 'a|1|2|a|'],
  ['ends in a line that begins as it does', '1|', '1|// one|', '1|//', '1|// one|//'],
])('unstaged work, and a save that %s', (_name, staged, unstaged, saved, joined) => {
  expect(joinSave(content(staged), content(unstaged), content(saved))).toEqual(
    joined && content(joined),
  );
});
