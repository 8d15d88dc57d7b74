// Adds the milliseconds in CLOCK_ERROR_FILE to this process's wall clock. See process-clock.ts.
import { readFileSync } from 'node:fs';

const getTrueTime = Date.now;
Date.now = () => getTrueTime() + Number(readFileSync(process.env.CLOCK_ERROR_FILE, 'utf8'));
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});
