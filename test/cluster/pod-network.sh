#!/usr/bin/env bash
# Gives the package route's pods their network and DNS. The nodes share a bridge, so a route to
# each other node's pod range is all that it takes.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

enter_cluster

# This comes first, so that CoreDNS has it as soon as the network lets it start.
kubectl apply --server-side --force-conflicts --filename "$scripts/config/coredns.yaml"

for node in $node_names; do
  kubectl wait "node/$node" --for='jsonpath={.spec.podCIDR}' --timeout=3m
done

# The table has a line for each node, with its name, its pod range and its address.
columns='{.metadata.name} {.spec.podCIDR} {.status.addresses[?(@.type=="InternalIP")].address}'
table=$(kubectl get nodes --output "jsonpath={range .items[*]}$columns"'{"\n"}{end}')

while read -r node range _; do
  while read -r other other_range other_address; do
    if [ "$other" != "$node" ]; then
      podman exec "$node" ip route replace "$other_range" via "$other_address"
    fi
  done <<<"$table"

  # The file is written in place, because containerd does not notice a file that is renamed into the folder.
  podman exec --interactive "$node" sh -c 'cat >/etc/cni/net.d/10-pods.conflist' <<END
{
  "cniVersion": "1.0.0",
  "name": "pods",
  "plugins": [
    {
      "type": "ptp",
      "ipMasq": false,
      "ipam": {
        "type": "host-local",
        "dataDir": "/run/pod-addresses",
        "ranges": [[{"subnet": "$range"}]],
        "routes": [{"dst": "0.0.0.0/0"}]
      }
    },
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
END
done <<<"$table"
