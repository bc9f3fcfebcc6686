// @module-tag posix
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { onSave, scratch } from '../support/scratch';

test.each(['utf8', 'utf16le'] as const)(
  'a secret is put back into %s with a mark, and the file stays so',
  async (encoding) => {
    const place = scratch({
      secretPatterns: ['ticket-[0-9]{4}'],
      runners: { editor: { type: 'command', command: 'cp edited.txt a.txt' } },
      hooks: [onSave('edit', { prompt: '${fileContent}', runner: 'editor', access: 'edit' })],
    });
    const bytes = (text: string) => Buffer.from(`\uFEFF${text}`, encoding);
    place.work.write('a.txt', bytes('key = ticket-1234\nold\n'));
    place.work.write('edited.txt', bytes('key = [REDACTED]\nnew\n'));
    await cli(place, ['emit', 'FileSave', '--file', 'a.txt']);
    expect(readFileSync(place.work.at('a.txt'))).toEqual(bytes('key = ticket-1234\nnew\n'));
  },
);

test('a file that is not valid text is put back whole, since mending it would damage it', async () => {
  const place = scratch({
    secretPatterns: ['ticket-[0-9]{4}'],
    runners: { editor: { type: 'command', command: 'cp edited.txt a.txt' } },
    hooks: [onSave('edit', { prompt: '${fileContent}', runner: 'editor', access: 'edit' })],
  });
  const original = Buffer.from('café\nkey = ticket-1234\nold\n', 'latin1');
  place.work.write('a.txt', original);
  place.work.write('edited.txt', Buffer.from('café\nkey = [REDACTED]\nnew\n', 'latin1'));
  await cli(place, ['emit', 'FileSave', '--file', 'a.txt']);
  expect(readFileSync(place.work.at('a.txt'))).toEqual(original);
});
