import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { place } from './place';

// Wine ignores a rename to another spelling of the same name, so this one goes by way of a third.
const PRELUDE = `
  const fs = require('fs');
  function rename(from, to) {
    fs.renameSync(from, from + '.moving');
    fs.renameSync(from + '.moving', to);
  }
`;
const RENAMES = {
  'a file': ["rename('src/Notes.txt', 'src/notes.txt')", ['src', 'src\\notes.txt'], 'mine\n'],
  'a file that is also edited': [
    "rename('src/Notes.txt', 'src/NOTES.txt'); fs.appendFileSync('src/NOTES.txt', 'hook\\n')",
    ['src', 'src\\NOTES.txt'],
    'mine\nhook\n',
  ],
  'a folder': ["rename('src', 'Src')", ['Src', 'Src\\Notes.txt'], 'mine\n'],
};

for (const [what, [script, names, text]] of Object.entries(RENAMES))
  test(`a rename of only the letter case is undone and redone: ${what}`, () => {
    const { work, write, read, json, cli } = place([
      { id: 'rename', trigger: 'Manual', command: 'node .kiro/rename.js', access: 'edit' },
    ]);
    write('.kiro/rename.js', PRELUDE + script);
    write('src/Notes.txt', 'mine\n');
    const found = () => [
      readdirSync(work, { recursive: true, encoding: 'utf8' }).filter((name) => /^src/i.test(name)),
      read('src/notes.txt'),
    ];

    const [{ id }] = json('run', 'rename');
    assert.deepEqual(found(), [names, text]);
    const undo = cli('undo', id);
    assert.deepEqual(found(), [['src', 'src\\Notes.txt'], 'mine\n']);
    assert.equal(undo.status, 0, undo.stderr);
    const redo = cli('redo', id);
    assert.deepEqual(found(), [names, text]);
    assert.equal(redo.status, 0, redo.stderr);
  });
