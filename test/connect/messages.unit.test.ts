import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onMessage, send } from '../../src/connect/socket/messages';

function bytesOf(messages) {
  const written = [];
  const socket = { writable: true, write: (text) => written.push(text) };
  for (const message of messages) send(socket, message);
  return Buffer.from(written.join(''));
}

function read(chunks, maxBytes = Infinity) {
  const socket = new PassThrough();
  const heard = [];
  onMessage(socket, maxBytes, (message) => heard.push(message));
  for (const chunk of chunks) socket.emit('data', Buffer.from(chunk));
  return { heard, isOpen: !socket.destroyed };
}

test('messages arrive whole, whatever their texts hold and however the bytes are cut', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '\0', '€', '😀', '{', '"') });
  const message = fc.record({ type: fc.constant('piped'), version: text, texts: fc.array(text) });
  fc.assert(
    fc.property(fc.array(message), fc.integer({ min: 1, max: 80 }), (messages, size) => {
      const bytes = bytesOf(messages);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_unset, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      expect(read(chunks)).toMatchObject({ heard: messages, isOpen: true });
    }),
    { seed: 1 },
  );
});

test.each([
  ['a line that is no message', ['Hello\n']],
  ['a line over the limit', ['{"type":"', 'x'.repeat(100)]],
  ['texts over the limit', ['{"type":"piped","sizes":[200]}\n', 'x'.repeat(200)]],
])('%s ends the connection', (_name, chunks) => {
  expect(read(chunks, 100)).toEqual({ heard: [], isOpen: false });
});
