import { AlertService } from '@tgmirror/alerts';
import { MINUTE } from '@tgmirror/base';
import { createAlertDeps } from '@tgmirror/operations';
import { expect, test } from 'vitest';
import { openReleasedStore } from './fixture.ts';

const RELEASED_ALERTS_SQL = `
  UPDATE social_accounts SET paused_by = 'operator', pause_reason = 'Maintenance.' WHERE name IN ('sky', 'toot');
  INSERT INTO alerts (kind, subject, state, told_state, headline, detail, due_at) VALUES
    ('account', 'sky', 'paused by the operator', 'paused by the operator', 'sky (Bluesky) is paused', 'Sent', NULL),
    ('account', 'toot', 'paused by the operator', NULL, 'toot (Mastodon) is paused', 'Unsent', 0);
  INSERT INTO alert_marks (name, value) VALUES ('told:sky (Bluesky) is paused', 0);`;

test('an alert that was sent before the upgrade is not repeated, and a pending one is sent once', async () => {
  const { clock, runtime, sandbox, call } = await openReleasedStore('format-1', RELEASED_ALERTS_SQL);
  const chat = sandbox.telegram.addUser();
  const alerts = new AlertService(createAlertDeps(runtime), chat.id);
  async function collectAlertText() {
    for (let round = 0; round < 2; round++) {
      await alerts.checkAndSendAlerts();
      clock.advance(6 * MINUTE);
    }
    return chat.sent.map(({ text }) => text).join('\n');
  }

  expect((await collectAlertText()).match(/.* is paused\n.*/g)).toEqual(['⚠️ toot (Mastodon) is paused\nUnsent']);

  await call('accounts.resume', { account: 'sky', skip: true });
  await runtime.catchUp();
  expect(await collectAlertText()).toContain('Publishing again on Bluesky');
});
