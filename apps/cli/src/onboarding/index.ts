export { formatDiagnosis, formatInitResult } from '../views/onboarding.ts';
export { diagnoseInstallation } from './diagnose.ts';
export { type InitOptions, offerInit, runInit } from './init.ts';
