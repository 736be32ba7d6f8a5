#!/usr/bin/env bash
# Usage: host.sh [PACKAGE...]
# Makes sure that the host has these Debian packages, by default all that the package route uses.
# It installs them when run as root, and names them otherwise.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

command -v dpkg-query >/dev/null ||
  die "The package route needs Debian: install Docker and start it instead."

[ $# -gt 0 ] ||
  set -- podman buildah netavark aardvark-dns runc iptables iproute2 procps util-linux mmdebstrap debian-archive-keyring

missing=()
for package; do
  if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
    missing+=("$package")
  fi
done
[ ${#missing[@]} -gt 0 ] || exit 0

[ "$(id -u)" = 0 ] || die "Packages are missing: run sudo apt-get install ${missing[*]}"

install_missing() {
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

with_lock apt step host "Installing Debian packages: ${missing[*]}" install_missing
