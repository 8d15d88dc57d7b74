// Waits until all peer processes have started, then opens the database and claims a lease with a unique name.
import { appendFileSync, statSync } from 'node:fs';
import { systemClock as clock, HOUR } from '@tgmirror/base';
import { openStore } from '../../src/index.ts';

const [path = '', peers, barrierFile = ''] = process.argv.slice(2);
appendFileSync(barrierFile, '.');
while (statSync(barrierFile).size < Number(peers)) await clock.sleep(1);

const store = await openStore({ path, clock });
await store.write(({ leases }) => leases.claim(`process ${process.pid}`, 'test', HOUR));
await store.close();
