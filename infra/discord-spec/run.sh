#!/usr/bin/env bash
# Validates the Discord provider's requests, and the fake server's responses, against Discord's OpenAPI document.
# DISCORD_OPENAPI_PATH names a copy of specs/openapi.json from https://github.com/discord/discord-api-spec.
set -euo pipefail

if [[ -z ${DISCORD_OPENAPI_PATH:-} ]]; then
  echo "SKIPPED: the check against Discord's OpenAPI document, because DISCORD_OPENAPI_PATH is not set." >&2
  exit 0
fi
DISCORD_OPENAPI_PATH=$(realpath -e "$DISCORD_OPENAPI_PATH")
cd "$(dirname "$0")/../.."
exec node_modules/.bin/vitest run --config infra/discord-spec/vitest.config.ts "$@"
