// @module-tag posix
// @module-tag slow
// The release's launcher runs its own stored client, which then talks to whichever host is newest.
import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { socketAddress } from '../../src/connect/socket/address';
import { onMessage, send } from '../../src/connect/socket/protocol';
import { cli, startWatch } from '../support/cli';
import { payloadOf } from '../support/dispatch';
import { blockedWith, gitGate, installedPlace } from '../support/git-gates';
import { gate, until } from '../support/scratch';
import { releasePlace, storedName } from './fixtures';

/** Connects where the release's client does, and reads as it does: one JSON value a line. */
async function connectAsRelease({ stored, work }) {
  const name = storedName.socket(stored.path, work.path);
  const usual = stored.at(`sockets/${name}`);
  const socket = createConnection(
    Buffer.byteLength(usual) <= 100 ? usual : `/tmp/agent-hooks-${process.getuid()}/${name}`,
  );
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value ?? '"The host hung up."');
  return {
    socket,
    next,
    /** That client takes the first message that is no heartbeat for the reply. */
    async reply() {
      let message = await next();
      while (message.type === 'working') message = await next();
      return message;
    },
  };
}

const hosts = {
  watch: (place) => startWatch(place),
  'a headless host': (place) =>
    cli(place, ['dispatch', 'claude', 'Stop'], {
      input: JSON.stringify(payloadOf('claude', 'Stop', place)),
    }),
};

test.each(Object.entries(hosts))(
  '%s answers the bytes of the release’s client',
  async (_, start) => {
    const place = releasePlace();
    place.work.init().writeHooks(place.text('socket/hooks.json'));
    place.work.write('staged.txt', 'Text\n');
    place.work.git('add', 'staged.txt');
    await start(place);
    // A headless host makes way for another version once it is idle, so a call stays half sent.
    const holder = await connectAsRelease(place);
    holder.socket.write('{"type":"event","protocol":1,"version":"0.1.0","fields":');
    expect(await holder.next()).toMatchObject({ type: 'working' });

    for (const { about, sent, received } of place.json('socket/calls.json').calls) {
      const { socket, reply } = await connectAsRelease(place);
      const replies = [];
      for (const line of sent) {
        socket.write(line);
        if (JSON.parse(line).type === 'event') replies.push(await reply());
      }
      socket.end();
      const recorded = received.map((line) => JSON.parse(line));
      const decisions = (messages) => messages.map(({ answer }) => answer.decision);
      expect(replies, about).toMatchObject(recorded);
      expect(decisions(replies), about).toEqual(decisions(recorded));
    }
  },
);

test('a host sends heartbeats while a gate works, without which that client gives up', async () => {
  const place = releasePlace();
  place.work.writeHooks([gate('slow', { command: `${until('go')}; exit 2`, timeoutMs: 50_000 })]);
  await startWatch(place);
  const { socket, next, reply } = await connectAsRelease(place);
  socket.write(place.json('socket/calls.json').calls[0].sent[0]);
  expect(await next()).toMatchObject({ type: 'working' });
  place.work.write('go');
  expect(await reply()).toMatchObject({ type: 'answer', answer: { decision: 'block' } });
});

test('the release’s host, which would pass a push unseen, gets one of ours beside it', async () => {
  const place = await installedPlace([gitGate('no', 'pre-push', { command: 'false' })]);
  // That host answers protocol 1, but knows no gate on a push.
  const release = createServer((socket) =>
    onMessage(socket, ({ protocol }) =>
      send(socket, protocol === 1 ? { type: 'answer', answer: {} } : { type: 'unsupported' }),
    ),
  );
  const address = socketAddress(place.state.at('agent-hooks'), place.work.path);
  await once(release.listen(address), 'listening');
  onTestFinished(() => void release.close());
  expect(await place.git(['push', 'origin', 'main'])).toEqual(blockedWith('"no" blocked'));
});
