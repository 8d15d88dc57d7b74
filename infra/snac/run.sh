#!/usr/bin/env bash
# Runs the built command against a real snac on loopback, after building snac from Debian's source package.
# SNAC_SUITE selects the Debian suite (default: trixie-backports; bookworm-backports has 2.75). Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/../.."

suite=${SNAC_SUITE:-trixie-backports}
output_directory=$PWD/node_modules/.cache/snac/$suite
bash infra/snac/install.sh "$suite" "$output_directory"
node infra/prepare.js tests
SNAC_BINARY=$output_directory/snac exec node_modules/.bin/vitest run --config infra/snac/vitest.config.ts "$@"
