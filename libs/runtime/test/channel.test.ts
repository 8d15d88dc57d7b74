import { MessageChannel } from 'node:worker_threads';
import { UserError } from '@tgmirror/base';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Channel } from '../src/publisher-thread/channel.ts';

function openChannel(handlers: object) {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  new Channel(port2, handlers, setImmediate);
  return { channel: new Channel(port1, {}, setImmediate), postMessage: vi.spyOn(port1, 'postMessage') };
}

test('the calls of one event-loop iteration share a message, and run in order', async () => {
  const received: string[] = [];
  const { channel, postMessage } = openChannel({ append: (text: string) => received.push(text) });
  const first = channel.call('append', 'a');
  channel.notify('append', 'b');
  expect(await Promise.all([first, channel.call('append', 'c')])).toEqual([1, 3]);
  expect(received).toEqual(['a', 'b', 'c']);
  expect(postMessage).toHaveBeenCalledTimes(1);
});

test('a UserError keeps its class, code and details, and another error its stack', async () => {
  const { channel } = openChannel({
    throwUserError: () => Promise.reject(new UserError('unavailable', 'Busy.', { retry_at: 1 })),
    throwTypeError() {
      throw new TypeError('Not a function.');
    },
  });
  const userError = await channel.call('throwUserError').catch((error) => error);
  expect(userError).toBeInstanceOf(UserError);
  expect(userError).toMatchObject({ code: 'unavailable', message: 'Busy.', details: { retry_at: 1 } });
  await expect(channel.call('throwTypeError')).rejects.toMatchObject({
    message: 'Not a function.',
    stack: expect.stringContaining('throwTypeError'),
  });
});
