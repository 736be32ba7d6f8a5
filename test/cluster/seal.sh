#!/usr/bin/env bash
# Prepares the host for the package route's nodes: it creates a network namespace with no route to the outside,
# and saves the kernel settings that the nodes will change. remove.sh undoes both.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# A node's systemd and kubelet set these for the whole machine.
if [ ! -s $saved_sysctls ]; then
  sysctl fs.nr_open kernel.panic kernel.panic_on_oops kernel.keys.root_maxbytes kernel.keys.root_maxkeys \
    vm.overcommit_memory vm.panic_on_oom >$saved_sysctls
fi

# kind mounts it into every node.
mkdir -p /lib/modules

if ! nsenter --net=$isolated_network true 2>/dev/null; then
  # The file can outlive its namespace.
  rm -f $isolated_network
  ip netns add $cluster
fi
nsenter --net=$isolated_network ip link set lo up
