// A worker process for tests to kill. It starts one job, prints a line, and never finishes the job.
import { createLogger } from '@tgmirror/base';
import { parseConfig } from '@tgmirror/config';
import { openJobQueue } from '../src/index.ts';

const config = parseConfig(JSON.parse(String(process.argv[2])), { baseDir: '.' });
const jobQueue = await openJobQueue({ config, log: createLogger('silent'), startPrivate: true });
jobQueue.add('mirror-x', { name: 'publish', id: 'held' });
jobQueue.consume('mirror-x', { concurrency: 1 }, () => new Promise(() => console.log('holding')));
