#!/usr/bin/env bash
# Usage: host.sh [PACKAGE...]
# Makes sure that the host has these Debian packages, by default all that the package route uses.
# As root it installs the missing ones. Otherwise it names them and fails.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

install_missing() {
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

command -v dpkg-query >/dev/null || die "The package route needs Debian: install Docker and start it instead."

if [ $# -eq 0 ]; then
  set -- podman buildah netavark aardvark-dns runc iptables iproute2 procps util-linux mmdebstrap debian-archive-keyring
fi

missing=()
for package; do
  if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
    missing+=("$package")
  fi
done
if [ ${#missing[@]} -eq 0 ]; then
  exit 0
fi

[ "$(id -u)" = 0 ] || die "Packages are missing: run sudo apt-get install ${missing[*]}"
with_lock apt step host "Installing Debian packages: ${missing[*]}" install_missing
