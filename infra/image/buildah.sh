# Sourced by run.sh, which sets $image and $work_directory. Requires root on Debian or Ubuntu.
# It pulls no image: the base is assembled from this machine's apt mirror and Node.js, in temporary storage.

export BUILDAH_ISOLATION=chroot DEBIAN_FRONTEND=noninteractive

run_buildah() {
  buildah --root "$work_directory/storage" --runroot "$work_directory/run" --storage-driver vfs "$@"
}

build_image() {
  run_buildah build --pull-never --format docker "$@"
}

run_in_image() {
  run_buildah run "$(run_buildah from --pull-never "$image")" -- "$@"
}

install_tools() {
  command -v apt-get >/dev/null || exit_with_error "no Docker engine responds, and buildah's base image requires apt-get"
  apt-get update -qq
  apt-get install -o DPkg::Lock::Timeout=300 -y -qq --no-install-recommends buildah debootstrap >/dev/null
}

create_root_filesystem() {
  local root=$1 release mirror node_prefix ca_file
  release=$(source /etc/os-release && echo "$VERSION_CODENAME")
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $release" 'Component: main' | sed -n 1p)
  [ -n "$mirror" ] || exit_with_error "apt has no source for the release $release"
  # The private mount namespace ensures that an interrupted run leaves no mount inside $work_directory.
  unshare --mount debootstrap --variant=minbase --include=libatomic1 "$release" "$root" "$mirror" >"$work_directory/debootstrap.log" ||
    exit_with_error "debootstrap failed: $(tail "$work_directory/debootstrap.log")"
  rm "$root"/var/cache/apt/archives/*.deb

  node_prefix=$(dirname "$(dirname "$(node -p process.execPath)")")
  install "$node_prefix/bin/node" "$root/usr/local/bin/"
  mkdir -p "$root/usr/local/lib/node_modules"
  cp -rL "$node_prefix/lib/node_modules/npm" "$root/usr/local/lib/node_modules/"
  ln -s ../lib/node_modules/npm/bin/npm-cli.js "$root/usr/local/bin/npm"
  chroot "$root" useradd --uid 1000 --user-group --create-home node

  # The build stage uses this machine's npm registry and certificate authorities, but none of its credentials.
  echo "registry=$(npm config get registry)" >"$root/root/.npmrc"
  ca_file=${NODE_EXTRA_CA_CERTS:-$(npm config get cafile)}
  if [ -f "$ca_file" ]; then
    cat /etc/ssl/certs/ca-certificates.crt "$ca_file" >"$root/root/ca.pem"
    echo 'cafile=/root/ca.pem' >>"$root/root/.npmrc"
  fi
}

create_base_image() {
  local base_name container
  base_name=$(awk '$1 == "FROM" { print $2; exit }' infra/Dockerfile)
  container=$(run_buildah from scratch)
  create_root_filesystem "$(run_buildah mount "$container")"
  run_buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  run_buildah commit --quiet --rm "$container" "$base_name" >/dev/null
}

install_tools
create_base_image
