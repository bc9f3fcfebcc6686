import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { appendValue, removeValue, setValue } from '../../src/config/json-edit';
import { swapWithNext } from '../../src/config/json-entries';

const gap = fc.constantFrom(
  '',
  ' ',
  '\n  ',
  '\r\n\t',
  ' /* c, ] */ ',
  ' // c, }\n',
  '\n  // c\n  ',
);
const item = fc.constantFrom('1', '"a,]"', '{ "k": [1] }', '[]', '{\n "k": "\\n"\n}');
const documents = fc
  .tuple(fc.array(fc.tuple(gap, item, gap), { maxLength: 4 }), fc.boolean(), gap, gap)
  .map(
    ([items, isTrailing, end, last]) =>
      `{ "list": [${items.map((parts) => parts.join('')).join(',')}${isTrailing && items.length ? ',' : ''}${end}]${last}}`,
  );

function read(text) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  expect(errors, text).toEqual([]);
  return value;
}

test('each edit changes only its value, and keeps every comment', () => {
  const value = { s: 'x\n[\n"', list: ['a', 'b'], deep: [{ k: 1 }] };
  fc.assert(
    fc.property(documents, fc.nat(3), (text, index) => {
      const { list } = read(text);
      const cases = [
        [appendValue(text, ['list'], value), { list: [...list, value] }],
        [setValue(text, ['other', 'key'], value), { list, other: { key: value } }],
        [removeValue(text, ['list', index]), { list: list.toSpliced(index, 1) }],
      ];
      if (index + 1 < list.length)
        cases.push([
          swapWithNext(text, ['list'], index),
          { list: list.toSpliced(index, 2, list[index + 1], list[index]) },
        ]);
      for (const [edited, expected] of cases) {
        expect(read(edited)).toEqual(expected);
        expect(edited.split(/\/[/*] c/).length).toBe(text.split(/\/[/*] c/).length);
      }
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('an addition follows the file’s style, and removing it restores the text', () => {
  const text = '{\n    "a": 1 // one\n}\n';
  const edited = setValue(text, ['b'], { files: ['x', 'y'] });
  expect(edited).toBe('{\n    "a": 1, // one\n    "b": {\n        "files": ["x", "y"]\n    }\n}\n');
  expect(removeValue(edited, ['b'])).toBe(text);
});

test('elements added one after another to a bare list are indented alike', () => {
  const text = [1, 2].reduce((sofar, id) => appendValue(sofar, ['hooks'], { id }), '{"hooks":[]}');
  expect(text).toBe('{"hooks":[\n  {\n    "id": 1\n  },\n  {\n    "id": 2\n  }\n]}');
});
