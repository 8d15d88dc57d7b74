// The entry point of the thread that reads a large file of updates, while the main thread writes.
import { parentPort, workerData } from 'node:worker_threads';
import { readFileBatches } from '../reading/read-updates-file.ts';
import { serveGenerator } from './thread-generator.ts';

if (parentPort) await serveGenerator(parentPort, readFileBatches(workerData));
