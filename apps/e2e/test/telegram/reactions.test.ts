import { expect, test } from 'vitest';
import { runCommand, runJsonCommand } from '../support/command.ts';
import { createTestEnvironment } from '../support/test-environment.ts';

test('clearing a reaction that is not set succeeds, unless the message does not exist', async () => {
  const { directory, channel } = await createTestEnvironment();
  const ref = `${channel.id}/${channel.post('Hello').message_id}`;
  expect(await runJsonCommand(directory, 'react', ref)).toEqual({ ref, emoji: null });
  expect((await runCommand(directory, ['react', `${channel.id}/99`])).stderr).toContain('message to react not found');
});
