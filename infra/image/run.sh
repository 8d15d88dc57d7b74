#!/usr/bin/env bash
# Checks .dockerignore, builds infra/Dockerfile, and runs ffmpeg and `demo --once` in the image as its unprivileged user.
# Uses Docker if an engine responds, otherwise buildah.
set -euo pipefail
cd "$(dirname "$0")/../.."

if docker info >/dev/null 2>&1; then
  engine=docker
else
  engine=buildah
  # debootstrap and chroot isolation require root.
  if [ "$(id -u)" != 0 ]; then exec sudo --preserve-env env "PATH=$PATH" bash infra/image/run.sh; fi
fi

image=tgmirror-image-check
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT

exit_with_error() {
  echo "image: $1" >&2
  exit 1
}

# Each engine defines build_image (the arguments of `docker build`) and run_in_image (a program and its arguments).
# shellcheck source=/dev/null
source "infra/image/$engine.sh"

check_dockerignore() {
  local context="$work_directory/context" output="$work_directory/output" directory file copied_files
  local source_file=libs/base/src/index.ts
  for directory in . bin infra infra/build apps apps/cli apps/cli/src apps/console/assets libs libs/base libs/base/src; do
    mkdir -p "$context/$directory/data"
    for file in .env .env.local tgmirror.yaml backup.db data/http-token; do touch "$context/$directory/$file"; done
  done
  touch "$context"/{.npmrc,other.yaml,apps/other.yaml,apps/cli/other.yaml,infra/other.yaml} "$context/$source_file"
  cp .dockerignore "$context"
  printf 'FROM scratch\nCOPY . /\n' >"$work_directory/Dockerfile"
  build_image --quiet --file "$work_directory/Dockerfile" --output "type=local,dest=$output" "$context" >/dev/null
  copied_files=$(cd "$output" && find . -type f)
  [ "$copied_files" = "./$source_file" ] || exit_with_error "expected only $source_file in the context, got: $copied_files"
}

check_dockerignore
build_image --file infra/Dockerfile --tag "$image" .
user_id=$(run_in_image id -u)
[ "$user_id" = 1000 ] || exit_with_error "expected the image to run as uid 1000, got $user_id"
run_in_image ffmpeg -loglevel error -f lavfi -i testsrc=duration=0.1 -c:v libx264 -f null -
# These are not bundled, and the demo loads neither.
run_in_image node --eval "for (const name of ['re2js', 'libheif-js/wasm-bundle']) require('node:module').createRequire('/opt/tgmirror/dist/')(name)"
run_in_image tgmirror demo --once
echo "image: built with $engine; demo --once succeeded as uid $user_id"
