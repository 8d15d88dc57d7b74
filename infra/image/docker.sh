# Sourced by run.sh, which sets $image.

build_image() {
  docker build "$@"
}

run_in_image() {
  docker run --rm --network none --entrypoint "$1" "$image" "${@:2}"
}
