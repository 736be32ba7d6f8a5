#!/usr/bin/env bash
# Usage: isolate.sh COMMAND...
# Runs a command with only a loopback interface, and with an /etc/hosts of its own that it may write to.

set -euo pipefail

if [ -z "${FLOTILLA_OWN_HOSTS:-}" ]; then
  FLOTILLA_OWN_HOSTS=$(mktemp)
  export FLOTILLA_OWN_HOSTS
  trap 'rm "$FLOTILLA_OWN_HOSTS"' EXIT
  unshare --map-root-user --net --mount "$0" "$@"
  exit
fi

echo "127.0.0.1 localhost" >"$FLOTILLA_OWN_HOSTS"
mount --bind "$FLOTILLA_OWN_HOSTS" /etc/hosts
ip link set lo up
# The addresses of Services.
ip route add local 10.0.0.0/8 dev lo
# The networks of pod.sh reach each other through this one.
echo 1 >/proc/sys/net/ipv4/ip_forward
exec "$@"
