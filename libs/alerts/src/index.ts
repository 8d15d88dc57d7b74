export { AlertService, startAlerts } from './alert-service.ts';
export type { AlertDeps } from './deps.ts';
export { describeBotRemoval } from './format.ts';
