# shellcheck shell=bash disable=SC2034,SC2154

pins=$debian_suite

stage() {
  mmdebstrap --variant=apt --skip=output/dev \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    "$debian_suite" rootfs.tar
}
