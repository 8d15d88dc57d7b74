import { reportFailure } from './failure.ts';
import { flushOutput, handleOutputErrors } from './output.ts';
import { createProgram } from './program.ts';

const program = createProgram();
handleOutputErrors();
process.on('uncaughtException', (error) => process.exit(reportFailure(program, error)));

program
  .parseAsync()
  .catch((error) => {
    process.exitCode = reportFailure(program, error);
  })
  .then(flushOutput)
  // Exit explicitly: an open standard input, or a timer left by a hook module, would keep the event loop alive.
  .then(() => process.exit());
