# shellcheck shell=bash disable=SC2034,SC2154

pins=$debian_suite

stage() {
  if [ "$engine" = docker ]; then
    local container
    container=$(docker create "debian:$debian_suite-slim")
    docker export --output rootfs.tar "$container"
    docker rm "$container"
    return
  fi
  mmdebstrap --variant=apt --skip=output/dev \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    "$debian_suite" rootfs.tar
}
