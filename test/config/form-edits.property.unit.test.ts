import fc from 'fast-check';
import { parse, parseTree, visit } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { applyEdits } from '../../src/editor/form/form-edits';
import { search } from '../support/search';

// Each comment names its owner, so a text says by itself whether they are all in their places.
const above = fc.constantFrom('', '', '/* @ */ ', '\n// @\n', '\n/* @,\n\n ] */\n// @ "\n');
const beside = fc.constantFrom(
  ',',
  ',',
  ' /* @ */,',
  ', /* @ */\n',
  ', // @ },\n',
  ' // @\n,',
  '\n,\n',
);
const loose = fc.constantFrom('', ' ', '\n', '\n\n', '\n\n// free\n\n', '\n/* free */\n\n');
const layout = fc.record({
  opening: fc.constantFrom('', '\n', ' // free\n'),
  entries: fc.array(fc.record({ loose, above, beside, shape: fc.nat(3) }), { maxLength: 4 }),
  closing: fc.constantFrom('', ' ', '\n', '\n// free\n'),
  hasTrailingComma: fc.boolean(),
});

function container({ opening, entries, closing, hasTrailingComma }, prefix, write) {
  const parts = entries.map(({ loose, above, beside, shape }, index) => {
    const isBare = index === entries.length - 1 && !hasTrailingComma;
    const end = isBare ? beside.replace(/(?<!}),/, '') : beside;
    const name = prefix + index;
    return `${loose}${above}${write(name, shape)}${end}`.replaceAll('@', `of:${name}`);
  });
  return opening + parts.join('') + closing;
}

const KEYS = [
  '"command": "a // b", "files": "*"',
  '\n"command": ["a", /* @ */ "b"], // @\n"files": [\n// @\n"*.a",\n"*.b", // @\n]\n',
  '/* @ */ "command": /* @ */ "a", "when": { // @\n"failed": true }',
  '"env": {\n"A": "1", // @\n"B": "2" /* @ */\n}, "command": "a",',
];
const files = fc
  .tuple(layout, layout, layout, fc.boolean(), fc.constantFrom('  ', '\t', ''), fc.boolean())
  .map(([hooks, steps, runners, isCrlf, indent, hasMark]) => {
    const entry = (name, shape, more = '') => `{ "name": "${name}", ${more}${KEYS[shape]} }`;
    const hook = (name, shape) =>
      entry(name, shape, name === 'h0' ? `"steps": [${container(steps, 's', entry)}], ` : '');
    const runner = (name, shape) => `"${name}": ${entry(name, shape)}`;
    const text = `// free\n{ "runners": {${container(runners, 'r', runner)}},\n"hooks": [${container(hooks, 'h', hook)}] }`;
    return (hasMark ? '\ufeff' : '') + text.replaceAll('\n', (isCrlf ? '\r\n' : '\n') + indent);
  });

const moves = fc.array(
  fc.record({
    list: fc.constantFrom('hooks', 'steps', 'runners'),
    type: fc.constantFrom('swap', 'swap', 'delete', 'append', 'rename', 'set', 'set'),
    pick: fc.nat(11),
    key: fc.constantFrom('command', 'files', 'when', 'env', 'cwd'),
    value: fc.constantFrom(undefined, 'x', ['*.b', 'b', '*.a'], ['a'], { B: '3', C: '/* */' }),
  }),
  { minLength: 1, maxLength: 6 },
);

/** Makes the move in `json`, and returns it as the form's edit, if there is room for it. */
function play(json, { list, type, pick, key, value }, name) {
  const withSteps = json.hooks.findIndex((hook) => hook.steps);
  if (list === 'steps' && withSteps < 0) return undefined;
  const path = list === 'steps' ? ['hooks', withSteps, 'steps'] : [list];
  const entries = path.reduce((parent, part) => parent[part], json);
  const isList = Array.isArray(entries);
  const keys = isList ? [...entries.keys()] : Object.keys(entries);
  const at = keys[pick % keys.length];
  if (type === 'append') {
    entries[isList ? keys.length : name] = { name };
    return isList
      ? { type, path, value: { name } }
      : { type: 'set', path: [...path, name], value: { name } };
  }
  if (at === undefined) return undefined;
  if (type === 'swap') {
    if (!isList || at + 1 === keys.length) return undefined;
    entries.splice(at, 2, entries[at + 1], entries[at]);
    return { type, path, index: at };
  }
  if (type === 'delete') {
    if (isList) entries.splice(at, 1);
    else delete entries[at];
    return { type, path: [...path, at] };
  }
  if (type === 'rename') {
    const [parent, old] = isList ? [entries[at], key] : [entries, at];
    if (!(old in parent)) return undefined;
    parent[name] = parent[old];
    delete parent[old];
    return { type, path: isList ? [...path, at, key] : [...path, at], name };
  }
  entries[at][key] = value;
  if (value === undefined) delete entries[at][key];
  return { type, path: [...path, at, key], value };
}

function read(marked) {
  const text = marked.replace(/^\ufeff/, '');
  const errors = [];
  const json = parse(text, errors, { allowTrailingComma: true });
  expect(errors, text).toEqual([]);
  return json;
}

/** For each comment, whom it names, and whose a reader would take it to be. */
function comments(text) {
  const entries = [];
  const collect = (node) => {
    const name =
      node.type === 'object' && node.children.find((key) => key.children[0].value === 'name');
    const { offset, length } = node.parent?.type === 'property' ? node.parent : node;
    if (name) entries.push({ name: name.children[1].value, start: offset, end: offset + length });
    node.children?.forEach(collect);
  };
  collect(parseTree(text, [], { allowTrailingComma: true }));
  const found = [];
  visit(text, { onComment: (start, length) => found.push({ start, end: start + length }) });
  const masked = found.reduce(
    (rest, { start, end }) => rest.slice(0, start) + '#'.repeat(end - start) + rest.slice(end),
    text,
  );
  return found.map(({ start, end }) => {
    const before = entries.find(
      (it) => it.end <= start && /^[ \t#,]*$/.test(masked.slice(it.end, start)),
    );
    const after = entries.find(
      (it) => it.start >= end && /^[\s#,]*$/.test(masked.slice(end, it.start)),
    );
    const toNext = after && masked.slice(end, after.start);
    const isInLine = after && !toNext.includes('\n') && !toNext.includes(',');
    const isOnBracket = /[[{][ \t#]*$/.test(masked.slice(0, start));
    const isAbove = after && !isOnBracket && !/\n\s*\n/.test(toNext);
    const around = entries.findLast((it) => it.start < start && end < it.end);
    const isInList = around && /"steps": \[[^\]]*$/.test(flat(masked.slice(around.start, start)));
    const owner = (isInLine ? after : before) ?? (isAbove ? after : isInList ? undefined : around);
    return {
      says: /of:(\w+)/.exec(text.slice(start, end))?.[1] ?? 'free',
      owner: owner?.name ?? 'free',
      within: around?.name,
    };
  });
}

/** Without the lists that are closed, other than the steps. */
const flat = (text) => text.replace(/(?<!"steps": )\[[^[\]]*\]/g, '');
const labels = (found) => found.map(({ says }) => says).sort();

test('each comment stays with its hook, step or runner through any edits of the form', () => {
  fc.assert(
    fc.property(files, moves, (first, list) => {
      let text = first;
      const json = read(text);
      for (const [index, move] of list.entries()) {
        const edit = play(json, move, `new${index}`);
        if (!edit) continue;
        const before = comments(text);
        text = applyEdits(text, [edit]);
        const after = comments(text);
        const remains = (name) => JSON.stringify(json).includes(`"name":"${name}"`);
        const kept = before.filter(({ says, within }) =>
          says === 'free' ? !within || remains(within) : remains(says),
        );
        expect(read(text), text).toEqual(json);
        expect(
          after.filter(({ says, owner }) => says !== owner),
          text,
        ).toEqual([]);
        expect(labels(after), text).toEqual(labels(kept));
        expect(text[0]).toBe(first[0]);
        expect(text).not.toMatch(first.includes('\r') ? /(?<!\r)\n/ : /\r/);
      }
    }),
    search(200),
  );
});

const TIDY = `{
  "hooks": [
    // About a
    { "id": "a" }, // Beside a

    // Heading

    /* About b */
    { "id": "b" } // Beside b
  ]
}`;

test('a tidy file stays tidy', () => {
  const swap = { type: 'swap', path: ['hooks'], index: 0 };
  expect(applyEdits(TIDY, [swap])).toContain(
    '[\n    /* About b */\n    { "id": "b" }, // Beside b\n\n    // Heading\n\n    // About a\n    { "id": "a" } // Beside a\n  ]',
  );
  expect(applyEdits(TIDY, [swap, swap])).toBe(TIDY);
  expect(applyEdits(TIDY, [{ type: 'delete', path: ['hooks', 1] }])).toContain(
    '[\n    // About a\n    { "id": "a" } // Beside a\n\n    // Heading\n  ]',
  );
});

test('the comment beside a glob follows that glob', () => {
  const text = '{ "files": [\n  "a", // A\n  "b" // B\n] }';
  expect(applyEdits(text, [{ type: 'set', path: ['files'], value: ['new', 'b', 'a'] }])).toBe(
    '{ "files": [\n  "new",\n  "b", // B\n  "a" // A\n] }',
  );
});

test('an edit reaches its hook though that has moved, and never another hook', () => {
  const edit = { type: 'set', path: ['hooks', 0, 'cwd'], value: 'x' };
  expect(read(applyEdits(TIDY, [edit], 'b')).hooks).toEqual([{ id: 'a' }, { id: 'b', cwd: 'x' }]);
  expect(() => applyEdits(TIDY, [edit], 'gone')).toThrow('left the file');
});
