#!/usr/bin/env bash
# Usage: install.sh SUITE DIRECTORY
# Builds the snac2 source package of a Debian suite as DIRECTORY/snac. The binary package of trixie-backports needs
# a newer libc than Debian 12 has. The suite is read with a private source list and package index, so the system's
# apt sources do not change.
set -euo pipefail
suite=$1
output_directory=$2
[[ -x $output_directory/snac ]] && exit

export DEBIAN_FRONTEND=noninteractive
as_root=()
((EUID == 0)) || as_root=(sudo --preserve-env=DEBIAN_FRONTEND)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --no-install-recommends \
  build-essential debian-archive-keyring libcurl4-openssl-dev libssl-dev

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p)
: "${mirror:?The apt configuration has no Debian mirror}"

build_directory=$(mktemp -d)
trap 'rm -rf "$build_directory"' EXIT
chmod 755 "$build_directory"
cd "$build_directory"
mkdir -p lists/partial
echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >sources.list
apt_options=(
  -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD"
)
apt-get "${apt_options[@]}" update -qq --error-on=any
apt-get "${apt_options[@]}" source -qq snac2
make --silent --jobs="$(nproc)" -C snac2-*/
install -D snac2-*/snac "$output_directory/snac"
