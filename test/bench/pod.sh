#!/usr/bin/env bash
# Usage: pod.sh ADDRESS ROOT [SOURCE:TARGET...] -- COMMAND...
# Runs a command as a container runtime would: at its own address, and with the folder ROOT as its file system, into
# which each SOURCE is mounted. The caller starts this script in new network and mount namespaces.

set -euo pipefail

address=$1
root=$2
shift 2
gateway=192.168.255.254
link=pod${address#192.168.}

ip link add eth0 type veth peer name "$link" netns $PPID
nsenter --target $PPID --net ip -batch - <<END
link set $link up
address add $gateway/32 dev $link
route add $address dev $link
END
ip -batch - <<END
link set lo up
link set eth0 up
address add $address peer $gateway dev eth0
route add default via $gateway
END

while [ "$1" != -- ]; do
  source=${1%%:*}
  target=$root${1#*:}
  shift

  if [ -d "$source" ]; then
    mkdir -p "$target"
  else
    mkdir -p "${target%/*}"
    touch "$target"
  fi
  mount --rbind "$source" "$target"
done
shift

exec chroot "$root" "$@"
