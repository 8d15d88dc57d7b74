import { isMapping } from './config-issue.ts';
import type { Variables } from './variables.ts';

/** Applies the `TGMIRROR_*` variables, with which a container or a service unit overrides paths and listen addresses. */
export function applyEnvironmentOverrides(value: unknown, env: Variables): unknown {
  const config = value ?? {};
  if (!isMapping(config)) return config;
  const http = config.http ?? {};
  return {
    ...config,
    ...omitEmptyValues({ data_dir: env.TGMIRROR_DATA_DIR, redis_url: env.TGMIRROR_REDIS_URL }),
    http: isMapping(http)
      ? { ...http, ...omitEmptyValues({ host: env.TGMIRROR_HTTP_HOST, port: env.TGMIRROR_HTTP_PORT }) }
      : http,
  };
}

const omitEmptyValues = (values: Variables): Variables =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value));
