/**
 * Removes the proxy variables from this process and its children, so that requests to the fake servers stay on loopback.
 * npm, which the package check runs, receives the values through its own variables.
 */
export function clearProxyVariables(): void {
  const npmSettings = { http_proxy: 'proxy', https_proxy: 'https_proxy', no_proxy: 'noproxy', all_proxy: undefined };
  for (const [name, npmSetting] of Object.entries(npmSettings)) {
    const value = process.env[name] || process.env[name.toUpperCase()];
    if (value && npmSetting) process.env[`npm_config_${npmSetting}`] ??= value;
    delete process.env[name];
    delete process.env[name.toUpperCase()];
  }
}

/**
 * Removes the variables that would change the behaviour of the command under test. Nx sets FORCE_COLOR and loads the
 * workspace's `.env`, which may refer to a real data directory and a real Redis.
 */
export function clearOverrideVariables(): void {
  const overrides = ['DATA_DIR', 'REDIS_URL', 'HTTP_HOST', 'HTTP_PORT'].map((name) => `TGMIRROR_${name}`);
  for (const name of ['FORCE_COLOR', ...overrides]) delete process.env[name];
}
