#!/usr/bin/env bash
# Removes the nodes and whatever seal.sh set up. It needs no tools and nothing from .cluster, so it works from
# any clone, and after a run that stopped at any point.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

choose_engine

if ! on_package_route; then
  for node in $(nodes); do
    docker rm --force --volumes "$node"
  done
  exit 0
fi

if [ ! -e $isolated_network ] && [ ! -e $saved_sysctls ] && ! has_nodes; then
  exit 0
fi
[ "$(id -u)" = 0 ] || die "The cluster belongs to root: run this as root."

# Podman removes its network from the namespace in which it runs, so that namespace has to exist.
"$scripts/seal.sh"
"$scripts/write-env.sh"
enter_cluster

for node in $(nodes); do
  podman rm --force --time 0 --volumes "$node"
done
# Under podman, kind gives each node's /var a named volume, which outlives the container.
for node in $node_names; do
  podman volume ls --quiet --filter "label=$node" | xargs --no-run-if-empty podman volume rm
done
if podman network exists $cluster; then
  podman network rm $cluster
fi

ip netns delete $cluster
sysctl --load $saved_sysctls
rm $saved_sysctls
