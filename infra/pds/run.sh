#!/bin/sh
# Checks tgmirror's posts against the official Bluesky PDS, on loopback. Installs its dependencies.
# Arguments go to vitest.
set -eu
cd "$(dirname "$0")"

expected_stamp="$(node --version) $(cksum <package-lock.json)"
if [ "$(cat node_modules/.installed 2>/dev/null)" != "$expected_stamp" ]; then
  echo "Installing the PDS"
  prefix=$(dirname "$(dirname "$(node -p process.execPath)")")
  # Its SQLite may have to be compiled: against the headers of the Node that will load it, and without optimization, to save time.
  if [ -f "$prefix/include/node/node.h" ]; then export npm_config_nodedir="$prefix"; fi
  CFLAGS=-O0 CXXFLAGS=-O0 npm ci --no-audit --no-fund --loglevel=error
  echo "$expected_stamp" >node_modules/.installed
fi

cd ../..
node_modules/.bin/tsc -p infra/pds
node infra/prepare.js tests
exec node_modules/.bin/vitest run --config infra/pds/vitest.config.ts "$@"
