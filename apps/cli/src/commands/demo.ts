import type { Command } from 'commander';
import { createIntegerParser, withExamples } from '../command-line.ts';
import { printNotice, printResult } from '../output.ts';
import { getStopSignal, waitForStopSignal } from '../signals.ts';
import { formatFields, joinBlocks } from '../terminal/layout.ts';
import { formatPublicationList } from '../views/publications.ts';

export function addDemoCommand(program: Command): void {
  const command = program
    .command('demo')
    .description('Run the mirror against local fake servers for Telegram and each network; needs no credentials')
    .option('--once', 'Post the samples, print the publications, and exit')
    .option('--port <port>', "The demo page's port (default: any free port)", createIntegerParser(0, 65_535));

  withExamples(command, ['demo', 'demo --once']).action(async ({ once, port }: { once?: boolean; port?: number }) => {
    const stopped = waitForStopSignal();
    const { startDemo } = await import('../demo.ts');
    await using demo = await startDemo({ port, hasHistory: !once });
    if (once) {
      const rows = await demo.publishSamples(getStopSignal());
      printNotice(
        `The networks are local fake servers, so these URLs stop working when this command exits. Queue: ${demo.info.queue}.`,
      );
      printResult(command, rows, formatPublicationList(rows));
      if (rows.length === 0 || rows.some(({ status }) => status !== 'published')) process.exitCode = 1;
      return;
    }
    const { url, operator_url, config, queue } = demo.info;
    const isFromCheckout = process.env.npm_lifecycle_event === 'demo';
    const fields = formatFields({
      'Demo page': url,
      Console: operator_url,
      'Example command': `${isFromCheckout ? 'npx ' : ''}tgmirror status --config ${config}`,
      Queue: queue,
    });
    const introduction =
      'The demo is running. Telegram and the social networks are local fake servers: no request leaves this machine.';
    printResult(command, demo.info, joinBlocks(introduction, fields, 'Press Ctrl-C to stop.'));
    await Promise.race([stopped, demo.postSamples().then(() => stopped)]);
  });
}
