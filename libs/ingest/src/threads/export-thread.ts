// The entry point of the thread that reads a large export, while the main thread writes.
import { parentPort, workerData } from 'node:worker_threads';
import { ExportReader } from '../export/export-reader.ts';
import { serveGenerator } from './thread-generator.ts';

if (parentPort) await serveGenerator(parentPort, new ExportReader(workerData).read());
