import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

export const UNIT_FILE = 'tgmirror.service';

/** The CLI entry point, relative to the bundle. */
const SCRIPT_PATH = fileURLToPath(new URL('../bin/tgmirror.js', import.meta.url));

/** systemd expands `%` in every setting. */
const escapeSetting = (text: string): string => text.replaceAll('%', '%%');

/** In a command line, systemd also expands `$` and splits at spaces. */
const quoteArgument = (text: string): string => JSON.stringify(escapeSetting(text).replaceAll('$', '$$$$'));

/** Returns a systemd unit that runs this installation with `configFile`, as the current user. */
export function renderServiceUnit(configFile: string): string {
  return `[Unit]
Description=Mirror Telegram channels to social networks
Wants=network-online.target
After=network-online.target

[Service]
User=${escapeSetting(userInfo().username)}
WorkingDirectory=${escapeSetting(dirname(configFile))}
ExecStart=${[process.execPath, SCRIPT_PATH, 'run', '--config', configFile].map(quoteArgument).join(' ')}
ExecReload=/usr/bin/env kill -HUP $MAINPID
Restart=on-failure
RestartSec=5
# SIGTERM goes only to tgmirror, which finishes its in-flight requests and then stops its private Redis.
KillMode=mixed
TimeoutStopSec=60
UMask=0077
NoNewPrivileges=true

[Install]
WantedBy=multi-user.target
`;
}
